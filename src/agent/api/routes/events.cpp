// /v1/event/stream.

#include "agent/api/routes/routes.h"
#include "agent/api/views/views.h"

namespace drover::api {
namespace {

struct Subscription {
  std::string namespace_name;
  std::vector<std::pair<std::string, std::string>> topics;  // Topic and key. Either may be "*".

  [[nodiscard]] bool covers(const EventLabel& event) const {
    if (namespace_name != "*" && !event.namespace_name.empty() &&
        event.namespace_name != namespace_name)
      return false;
    return std::ranges::any_of(topics, [&](const auto& wanted) {
      const auto& [topic, key] = wanted;
      return (topic == "*" || topic == event.topic) &&
             (key == "*" || key == event.key || std::ranges::count(event.filter_keys, key) > 0);
    });
  }
};

bool may_hear(const Call& call, const EventLabel& event) {
  if (event.topic == "Node") return call.may_read_nodes();
  if (event.topic == "NodePool")
    return call.access().allows(model::Domain::kNodePool, event.key, "read");
  if (event.topic == "Service" && is_workload(call)) return true;
  return call.may("read-job", event.namespace_name);
}

bool may_hear_topic(const Call& call, const std::string& topic) {
  const model::Access& access = call.access();
  const bool of_pools = access.allows_somewhere(model::Domain::kNodePool, "read");
  const bool of_jobs = call.namespace_name() == "*"
                           ? access.allows_somewhere(model::Domain::kNamespace, "read-job")
                           : call.may("read-job", call.namespace_name());
  if (topic == "*") return call.may_read_nodes() || of_pools || of_jobs;
  if (topic == "Service" && is_workload(call)) return true;
  if (topic == "Node") return call.may_read_nodes();
  return topic == "NodePool" ? of_pools : of_jobs;
}

bool may_hear_something(const Call& call) {
  const Strings topics = call.parameters("topic");
  return std::ranges::all_of(topics.empty() ? Strings{"*"} : topics, [&](const std::string& topic) {
    return may_hear_topic(call, topic.substr(0, topic.find(':')));
  });
}

// Writes one piece at a time, so a slow reader holds only its place in the log.
class EventStream : public std::enable_shared_from_this<EventStream> {
 public:
  EventStream(Call& call, Subscription subscription, model::Index from)
      : call_(call.shared_from_this()),
        subscription_(std::move(subscription)),
        log_(call.server().events()),
        reader_(log_.open(from)) {}

  void start() {
    call_->exchange().on_hangup([weak = weak_from_this()] {
      if (const auto self = weak.lock()) self->close();
    });
    call_->exchange().begin(call_->response(""), [self = shared_from_this()] { self->beat(); });
  }

 private:
  static constexpr Duration kHeartbeat = 30s;
  static constexpr std::size_t kPieceSize = 64U << 10U;

  void close() {
    reader_.reset();
    call_.reset();
  }

  // The pending heartbeat timer is what keeps an idle stream's object alive.
  void beat() {
    if (call_ == nullptr) return;
    call_->agent().loop.after(kHeartbeat, [self = shared_from_this()] { self->beat(); });
    if (!is_writing_ && !open_line_) send("{}\n");
  }

  void send(const std::string& bytes) {
    is_writing_ = true;
    reader_->wake = nullptr;
    call_->exchange().write(bytes, [self = shared_from_this()] { self->pump(); });
  }

  void pump() {
    is_writing_ = false;
    if (call_ == nullptr) return;
    if (!call_->health() || !call_->authorize()) {  // The token may have lapsed, or lost a policy.
      close();
      return;
    }
    if (const std::string piece = next_piece(); !piece.empty() || log_.peek(*reader_) != nullptr) {
      send(piece);
    } else if (reader_->cut_off) {
      close();  // The missing final chunk tells the client that it has missed events.
    } else {
      reader_->wake = [weak = weak_from_this(), &queue = call_->agent().queue] {
        queue.return_to([weak] {
          const auto self = weak.lock();
          if (self != nullptr && !self->is_writing_) self->pump();
        });
      };
    }
  }

  // A line holds all the events of one index, so a reader can resume after any line. A line may
  // span several pieces. Returns nothing if no event is left, or if kMostSkipped events were
  // unwanted.
  std::string next_piece() {
    constexpr int kMostSkipped = 5000;
    std::string piece;
    for (int skipped = 0; piece.size() < kPieceSize && skipped < kMostSkipped;) {
      const server::Event* event = log_.peek(*reader_);
      if (open_line_ && (event == nullptr ? !reader_->cut_off : event->index != *open_line_)) {
        piece += "]}\n";
        open_line_.reset();
      }
      if (event == nullptr) break;
      ++reader_->position;
      const EventLabel label = label_of(*event);
      if (!subscription_.covers(label) || !may_hear(*call_, label)) {
        ++skipped;
        continue;
      }
      piece += open_line_ ? "," : fmt::format(R"({{"Index":{},"Events":[)", event->index);
      open_line_ = event->index;
      piece += json_text(event_view(*event, label));
    }
    return piece;
  }

  std::optional<model::Index> open_line_;
  std::shared_ptr<Call> call_;  // Null once the stream is over.
  Subscription subscription_;
  server::EventLog& log_;
  std::shared_ptr<server::EventLog::Reader> reader_;
  bool is_writing_ = false;
};

Status stream_events(Call& call) {
  Subscription subscription{call.namespace_name(), {}};
  for (const std::string& topic : call.parameters("topic")) {
    const Strings parts = split(topic, ":");
    if (parts.size() > 2)
      return invalid("Invalid topic {}: write Topic or Topic:key", quote(topic));
    subscription.topics.emplace_back(parts[0], parts.size() == 2 ? parts[1] : "*");
  }
  if (subscription.topics.empty()) subscription.topics.emplace_back("*", "*");
  const auto from = static_cast<model::Index>(TRY(call.number("index")));
  call.set_header("X-Drover-Whole-From", std::to_string(call.server().events().whole_from()));
  call.watch_rights();
  std::make_shared<EventStream>(call, std::move(subscription), from)->start();
  return {};
}

}  // namespace

Routes event_routes() {
  using namespace needs;
  return {{Verb::kRead, "/v1/event/stream", stream_events, kSelf.and_also(may_hear_something),
           Target::kLeader}};
}

}  // namespace drover::api
