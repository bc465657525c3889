// Spot interruptions, scheduled events and rebalance advice.
#include "agent/client/notices/source.h"
#include "base/json.h"
#include "io/net/instance_metadata.h"
#include "io/os/system.h"

namespace drover::client {

namespace {

class AwsNotices final : public NoticeSource {
 public:
  explicit AwsNotices(const os::Flag& cancel) : cancel_(cancel) {}

  Reading read() override {
    const Result<net::AwsMetadata> session = net::AwsMetadata::open(&cancel_);
    if (!session) return {{}, Failure(session.error())};
    Reading reading;
    for (const auto& [path, take] : {std::pair("spot/instance-action", &take_interruption),
                                     {"events/maintenance/scheduled", &take_events},
                                     {"events/recommendations/rebalance", &take_advice}}) {
      const Result<std::string> text = session->read(path);
      // No notice of this kind.
      if (!text && text.error().code == Error::Code::kNotFound) continue;
      const Status taken = text.and_then([](const std::string& body) { return parse_json(body); })
                               .and_then([&](const Json& json) { return take(json, reading); });
      if (!taken)
        reading.status = text ? unavailable("{}: {}", path, taken.error().message) : taken;
    }
    return reading;
  }

 private:
  using Kind = model::TerminationNotice::Kind;

  static Status take_interruption(const Json& json, Reading& reading) {
    const std::string action = text_at(json, "action");
    const std::optional<Instant> time = parse_instant(text_at(json, "time"));
    if (action.empty() || !time) return invalid("it has no action, or no time");
    // Hibernation comes with no warning, and its tasks are meant to go on afterwards.
    if (action != "hibernate")
      reading.notices.push_back({"spot " + text_at(json, "time"), Kind::kDeadline,
                                 "AWS is interrupting this spot instance",
                                 *time - os::wall_time()});
    return {};
  }

  static Status take_events(const Json& json, Reading& reading) {
    Status status = json.is_array() ? Status() : invalid("it is no list");
    for (const Json& event : items_of(json)) {
      if (text_at(event, "State") != "active") continue;
      const std::string start = text_at(event, "NotBefore");
      if (const std::optional<Instant> time = parse_instant(start, "%d %b %Y %H:%M:%S GMT")) {
        // AWS can list a reboot as active for an hour after it has happened.
        if (*time < os::wall_time() - os::time_since_boot()) continue;
        reading.notices.push_back(
            {fmt::format("{} {}", text_at(event, "EventId"), start), Kind::kDeadline,
             fmt::format("AWS has scheduled {} for this instance", quote(text_at(event, "Code"))),
             *time - os::wall_time()});
      } else {
        status = invalid("{} is no time", quote(start));
      }
    }
    return status;
  }

  static Status take_advice(const Json& json, Reading& reading) {
    if (text_at(json, "noticeTime").empty()) return invalid("it has no noticeTime");
    reading.notices.push_back({"rebalance " + text_at(json, "noticeTime"), Kind::kAdvice,
                               "AWS advises that this spot instance may be interrupted soon"});
    return {};
  }

  const os::Flag& cancel_;
};

}  // namespace

std::unique_ptr<NoticeSource> aws_notices(const os::Flag& cancel) {
  return std::make_unique<AwsNotices>(cancel);
}

}  // namespace drover::client
