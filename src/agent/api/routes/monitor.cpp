// Routes that stream an agent's log.
#include <mutex>

#include "agent/api/routes/routes.h"
#include "base/base64.h"
#include "io/os/log.h"

namespace drover::api {

namespace {

// Sends an agent's log lines as they come. A slow reader loses lines, and is told so.
class LogStream : public std::enable_shared_from_this<LogStream> {
 public:
  LogStream(Call& call, bool is_plain) : call_(call.shared_from_this()), is_plain_(is_plain) {}

  void start(log::Level level, bool as_json) {
    const std::weak_ptr weak = weak_from_this();
    output_ = log::add_output(
        level, [this, weak, as_json, &loop = call_->agent().loop](const log::Entry& entry) {
          const std::scoped_lock lock(mutex_);
          if (unsent_.empty())
            loop.post([weak] {
              if (const auto self = weak.lock()) self->send_lines();
            });
          if (unsent_.size() < kMostUnsent) unsent_ += entry.line(as_json);
        });
    call_->exchange().on_hangup([weak] {
      if (const auto self = weak.lock()) self->close();
    });
    call_->exchange().begin(call_->response("", is_plain_ ? "text/plain" : "application/json"),
                            [self = shared_from_this()] {
                              self->is_writing_ = false;
                              self->send_lines();
                              self->beat();
                            });
  }

 private:
  static constexpr std::size_t kMostUnsent = 1U << 20U;

  void close() {
    output_.reset();
    call_.reset();
  }

  // The pending timer is what keeps an idle stream's object alive.
  void beat() {
    if (call_ == nullptr) return;
    call_->agent().loop.after(10s, [self = shared_from_this()] { self->beat(); });
    if (!is_writing_ && !is_plain_) send("{}");
  }

  void send_lines() {
    if (call_ == nullptr || is_writing_) return;
    std::unique_lock lock(mutex_);
    std::string lines = std::exchange(unsent_, {});
    lock.unlock();
    if (lines.size() >= kMostUnsent)
      lines += "(lines were left out, since they were not read in time)\n";
    if (!lines.empty())
      send(is_plain_ ? lines : to_text({{"Data", encode_base64(lines)}, {"FileEvent", "log"}}));
  }

  void send(const std::string& bytes) {
    is_writing_ = true;
    call_->exchange().write(bytes, [self = shared_from_this()] {
      self->is_writing_ = false;
      self->send_lines();
    });
  }

  std::shared_ptr<Call> call_;  // Null once the stream is over.
  bool is_plain_;
  bool is_writing_ = true;
  std::mutex mutex_;
  std::string unsent_;
  std::shared_ptr<void> output_;
};

Status stream_own_log(Call& call) {
  const log::Level level = TRY(log::level_named(call.parameter("log_level", "info")));
  const bool as_json = TRY(call.flag("log_json"));
  TRY(call.flag("log_include_location"));
  const bool is_plain = TRY(call.flag("plain"));
  if (!call.route().is_for_a_node()) call.watch_rights();
  std::make_shared<LogStream>(call, is_plain)->start(level, as_json);
  return {};
}

Status stream_log(Call& call) {
  const std::string server = call.parameter("server_id");
  const std::string query = call.request().target.substr(
      std::min(call.request().target.find('?'), call.request().target.size()));
  if (!call.parameter("node_id").empty())
    return server.empty() ? call.serve_as("/v1/client/monitor" + query)
                          : invalid("Cannot target node and server simultaneously");
  if (server == "leader") return call.serve_as("/v1/agent/monitor/leader" + query);
  const Identity& self = call.agent().identity;
  if (!server.empty() && server != self.name && server != self.name + "." + self.region)
    return invalid(
        "server_id must be leader, or this server's name: for {}, ask at its own address",
        quote(server));
  return stream_own_log(call);
}

}  // namespace

Routes monitor_routes() {
  using namespace needs;
  return {
      {Verb::kRead, "/v1/agent/monitor", stream_log, of_agents("read"), Target::kAgent},
      {Verb::kRead, "/v1/agent/monitor/leader", stream_own_log, of_agents("read"), Target::kLeader},
      {Verb::kRead, "/v1/client/monitor", stream_own_log, of_agents("read"), Target::kNamedNode}};
}

}  // namespace drover::api
