#include "programs/cli/agents.h"

#include <unistd.h>

#include <condition_variable>
#include <thread>

#include "io/os/directory.h"
#include "io/os/system.h"
#include "programs/cli/output.h"

namespace drover::cli {
namespace {

constexpr Duration kToShowLife = 2s;
constexpr Duration kToAnswerARead = 30s;
constexpr Duration kToFindALeader = 10s;
constexpr const char* kDefaultAddress = "http://127.0.0.1:4646";

constexpr std::string_view kUnixScheme = "unix://";

// The whole path of a task's socket may be too long for a socket's address.
Result<net::Wire> connect_to_socket(const os::Path& path) {
  const os::Directory folder = TRY(os::Directory::open(path.parent_path()));
  return net::connect_to(net::Origin{{}, os::link_to(folder.fd()) / path.filename()}, {});
}

// Prints a reminder on a terminal, unless the returned thread is destroyed within 3 seconds.
std::jthread remind_of(const net::Url& agent) {
  if (isatty(STDERR_FILENO) == 0) return {};
  return std::jthread([name = net::authority_of(agent)](const std::stop_token& is_answered) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    if (!std::condition_variable_any().wait_for(lock, is_answered, 3s,
                                                [&] { return is_answered.stop_requested(); }))
      complain("Waiting for {} to answer\n", name);
  });
}

}  // namespace

std::string api_setting(const Invocation& invocation, std::string_view flag,
                        const std::string& variable) {
  if (invocation.given(flag)) return invocation.value(flag);
  return os::variable("DROVER_" + variable, os::variable("NOMAD_" + variable));
}

Strings api_addresses(const Invocation& invocation) {
  const Strings addresses = split_at_commas(api_setting(invocation, "address", "ADDR"));
  return addresses.empty() ? Strings{kDefaultAddress} : addresses;
}

Result<net::Tls::Settings> tls_settings(const Invocation& invocation) {
  const std::string skip = api_setting(invocation, "tls-skip-verify", "SKIP_VERIFY");
  if (!skip.empty() && !parse_bool(skip))
    return invalid("SKIP_VERIFY must be true or false, not {}", quote(skip));
  return net::Tls::Settings{
      .ca_file = api_setting(invocation, "ca-cert", "CACERT"),
      .ca_folder = api_setting(invocation, "ca-path", "CAPATH"),
      .cert_file = api_setting(invocation, "client-cert", "CLIENT_CERT"),
      .key_file = api_setting(invocation, "client-key", "CLIENT_KEY"),
      .server_name = api_setting(invocation, "tls-server-name", "TLS_SERVER_NAME"),
      .trusts_anyone = parse_bool(skip) == true};
}

Result<Agents> Agents::of(const Invocation& invocation) {
  Agents agents;
  agents.tls_ = TRY(tls_settings(invocation));
  for (const std::string& address : api_addresses(invocation))
    agents.servers_.push_back(
        address.starts_with(kUnixScheme)
            ? net::Url{"unix", "localhost", "", address.substr(kUnixScheme.size()), {}}
            : TRY(net::parse_server(address)));
  return agents;
}

Error Agents::silence(const Error& error) const {
  if (error.code != Error::Code::kUnavailable) return error;
  const std::string address =
      fmt::format("{}://{}", current().scheme,
                  current().scheme == "unix" ? current().path : net::authority_of(current()));
  return {error.code,
          fmt::format("no answer from {}: {}{}", address, error.message,
                      address == kDefaultAddress
                          ? ". Start an agent with `drover agent -dev`, or set DROVER_ADDR"
                          : "")};
}

// The kernel accepts connections for an agent that is frozen. So where there is a choice, the
// agent must answer something first.
Result<net::Wire> Agents::connect_to_current() {
  if (current().scheme == "unix") return connect_to_socket(current().path);
  if (servers_.size() == 1) return net::connect_to(current(), {}, tls_);
  net::Wire wire = TRY(net::connect_to(current(), {kToShowLife}, tls_));
  net::Response answer = TRY(net::fetch_over(
      wire, {"GET", "/v1/agent/health", {}, {{"Host", net::authority_of(current())}}},
      {kToShowLife}));
  if (answer.headers["connection"] == "close") return unavailable("{}", answer.body);
  return wire;
}

Result<net::Wire> Agents::connect() {
  Strings troubles;
  for (; troubles.size() < servers_.size(); move_on()) {
    Result<net::Wire> wire = connect_to_current();
    if (wire || wire.error().code != Error::Code::kUnavailable) return wire;
    troubles.push_back(silence(wire.error()).message);
  }
  return unavailable("{}", join(troubles, "; "));
}

Result<net::Response> Agents::fetch(net::Request request, const net::BodySink& sink) {
  const bool is_read = request.method == "GET" && !sink;
  const bool may_repeat = is_read && servers_.size() > 1;
  const std::jthread reminder = sink ? std::jthread() : remind_of(current());
  std::optional<Duration> give_up_at;
  for (;; move_on()) {
    net::Wire wire = TRY(connect());
    request.headers["Host"] = net::authority_of(current());
    Result<net::Response> response = net::fetch_over(
        wire, request, {is_read ? std::optional(kToAnswerARead) : std::nullopt}, {sink});
    const bool tries_again = response ? response->headers.contains("retry-after") : may_repeat;
    if (!give_up_at) give_up_at = os::time_since_boot() + kToFindALeader;
    if (!tries_again || os::time_since_boot() >= give_up_at)
      return response ? response : Failure(silence(response.error()));
    std::this_thread::sleep_for(250ms);
  }
}

}  // namespace drover::cli
