#include "agent/telemetry.h"

#include <sys/socket.h>

#include "agent/api/nomad_metrics.h"
#include "agent/api/types/nodes.h"
#include "agent/client/client.h"
#include "io/net/dialing.h"
#include "io/os/log.h"

namespace drover::agent {

namespace {

constexpr int kStatsdPort = 8125;
constexpr std::size_t kLargestDatagram = 1400;

// Names are users' text, and must not be able to end a field or a line.
std::string as_field(std::string text, std::string_view marks) {
  std::ranges::replace_if(
      text, [&](char c) { return static_cast<unsigned char>(c) < ' ' || contains(marks, {&c, 1}); },
      '_');
  return text;
}

std::string statsd_line(const NamedSample& sample) {
  std::string name = sample.name;
  for (const auto& [label, value] : sample.labels) name += "." + as_field(value, ":| ");
  return fmt::format("{}:{:f}|{}\n", name, sample.value, sample.is_counter ? 'c' : 'g');
}

std::string datadog_line(const NamedSample& sample, Strings tags) {
  for (const auto& [label, value] : sample.labels)
    tags.push_back(label + ":" + as_field(value, ":|, "));
  return fmt::format("{}:{}|{}{}{}\n", sample.name, sample.value, sample.is_counter ? 'c' : 'g',
                     tags.empty() ? "" : "|#", join(tags, ","));
}

class Sink {
 public:
  Sink(std::string address, int type) : address_(std::move(address)), type_(type) {}

  void send(const api::Samples& samples,
            const std::function<std::string(const NamedSample&)>& line_of) {
    if (address_.empty()) return;
    const Status sent = send_lines(samples, line_of);
    if (!sent) socket_.close();
    if (!sent && !std::exchange(has_warned_, true))
      log::warn("cannot send metrics to {}: {}", address_, sent.error().message);
  }

 private:
  Status send_lines(const api::Samples& samples,
                    const std::function<std::string(const NamedSample&)>& line_of) {
    if (!socket_) TRY(connect_anew());
    std::string packet;
    for (const NamedSample& sample : samples) {
      const std::string line = line_of(sample);
      if (packet.size() + line.size() > kLargestDatagram)
        TRY(os::write_all(socket_.get(), std::exchange(packet, {})));
      packet += line;
    }
    return os::write_all(socket_.get(), packet);
  }

  // The name is looked up again each time, since a sink may move.
  Status connect_anew() {
    const timeval limit{.tv_sec = 1};
    for (const net::SocketAddress& to :
         TRY(net::addresses_of({TRY(net::parse_endpoint(address_, kStatsdPort))}))) {
      socket_ = os::Fd(socket(to.bytes.ss_family, type_ | SOCK_CLOEXEC, 0));
      setsockopt(socket_.get(), SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof(limit));
      if (connect(socket_.get(), reinterpret_cast<const sockaddr*>(&to.bytes), to.size) == 0)
        return {};
    }
    return os::system_error("connect");
  }

  std::string address_;
  int type_;
  os::Fd socket_;
  bool has_warned_ = false;
};

}  // namespace

class Telemetry::Sinks {
 public:
  explicit Sinks(const formats::TelemetryConfig& config)
      : statsd_(config.statsd_address, SOCK_DGRAM),
        statsite_(config.statsite_address, SOCK_STREAM),
        datadog_(config.datadog_address, SOCK_DGRAM),
        tags_(config.datadog_tags) {}

  // A counter is sent as its rise since the last time.
  void send(api::Samples samples) {
    const Totals before = std::exchange(totals_, {});
    for (NamedSample& sample : samples) {
      if (!sample.is_counter) continue;
      const Totals::key_type key{sample.name, sample.labels};
      totals_[key] = sample.value;
      if (const double* sent = lookup(before, key)) sample.value -= *sent;
    }
    std::erase_if(samples,
                  [](const NamedSample& sample) { return sample.is_counter && sample.value == 0; });
    statsd_.send(samples, statsd_line);
    datadog_.send(samples, [&](const NamedSample& sample) { return datadog_line(sample, tags_); });
    statsite_.send(samples, statsd_line);
  }

 private:
  using Totals = std::map<std::pair<std::string, NamedSample::Labels>, double>;

  Sink statsd_;
  Sink statsite_;
  Sink datadog_;
  Strings tags_;
  Totals totals_;
};

Status check_sinks(const formats::TelemetryConfig& config) {
  for (const std::string& address :
       {config.statsd_address, config.statsite_address, config.datadog_address}) {
    if (const auto parsed = net::parse_endpoint(address, kStatsdPort); !parsed && !address.empty())
      return invalid("telemetry: {}", parsed.error().message);
  }
  return {};
}

Telemetry::Telemetry(api::Agent& agent)
    : agent_(agent),
      sinks_(std::make_shared<Sinks>(agent.telemetry)),
      next_push_(agent.loop),
      next_question_(agent.loop),
      sender_(agent.loop) {
  if (agent.telemetry.has_sinks()) push();
  if (agent.client != nullptr) next_question_.after(1s, [this] { ask_eligibility(); });
}

void Telemetry::push() {
  next_push_.after(agent_.telemetry.collection_interval, [this] {
    push();
    if (sender_.unfinished() > 0) return;
    sender_.run([sinks = sinks_, gather = api::gather_nomad_metrics(agent_, [](const std::string&) {
                                   return true;
                                 })] { sinks->send(gather()); });
  });
}

// It is a label of a node's metrics, and only a server knows it.
void Telemetry::ask_eligibility() {
  next_question_.after(15s, [this] { ask_eligibility(); });
  agent_.client->ask_server(
      {.method = "GET", .target = "/v1/node/" + agent_.client->node().id.text()},
      net::on_answer([&agent = agent_](const net::Response& answer) {
        if (answer.status != 200) return;
        agent.is_eligible =
            from_json<api::types::NodeStub>(parse_json(answer.body).value_or(nullptr))
                .SchedulingEligibility == "eligible";
      }));
}

}  // namespace drover::agent
