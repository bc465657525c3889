// Reads notices from Azure's Scheduled Events service.
#include <set>

#include "agent/client/notices/source.h"
#include "base/json.h"
#include "io/net/instance_metadata.h"
#include "io/os/log.h"
#include "io/os/system.h"

namespace drover::client {

namespace {

class AzureNotices final : public NoticeSource {
 public:
  explicit AzureNotices(const os::Flag& cancel) : cancel_(cancel) {}

  Reading read() override {
    Reading reading;
    may_start_.clear();
    reading.status = read_into(reading);
    // The first request turns the service on, which can take two minutes.
    has_answered_ |= reading.status.has_value();
    patience_ = has_answered_ ? kUsualPatience : std::min<Duration>(2 * patience_, 150s);
    return reading;
  }

  Status acknowledge(const std::string& id) override {
    if (!may_start_.contains(id) || id == acknowledged_) return {};
    const JsonArray events{JsonObject{{"EventId", id}}};
    TRY(ask("POST", kEvents, to_text(JsonObject{{"StartRequests", events}})));
    acknowledged_ = id;
    log::info("the node is empty, so Azure may start the event {} now", id);
    return {};
  }

 private:
  static constexpr Duration kUsualPatience = 10s;
  static constexpr const char* kEvents = "scheduledevents?api-version=2020-07-01";

  [[nodiscard]] Result<std::string> ask(std::string method, const std::string& path,
                                        std::string body = "") const {
    return TRY(net::MetadataService::find("DROVER_AZURE_METADATA_ENDPOINT", {patience_, &cancel_}))
        .ask({.method = std::move(method),
              .target = "/metadata/" + path,
              .headers = {{"Metadata", "true"}, {"Content-Type", "application/json"}},
              .body = std::move(body)});
  }

  Status read_into(Reading& reading) {
    if (name_.empty())
      name_ =
          ascii_lower(TRY(ask("GET", "instance/compute/name?api-version=2021-02-01&format=text")));
    const Json document = TRY(parse_json(TRY(ask("GET", kEvents))));
    if (name_.empty() || !at(document, "Events").is_array())
      return invalid("the answer has no name for this machine, or no list of events");

    Status status;
    for (const Json& event : items_at(document, "Events")) {
      if (Status taken = take(event, reading); !taken) status = std::move(taken);
    }
    return status;
  }

  // The list also has the events of the machine's neighbours in its availability set or scale set.
  Status take(const Json& event, Reading& reading) {
    const std::span<const Json> machines = items_at(event, "Resources");
    const auto is_this = [&](const Json& each) {
      return ascii_lower(to_display_text(each)) == name_;
    };
    const std::string type = text_at(event, "EventType");
    // A freeze lasts for seconds, and stops nothing.
    if (std::ranges::none_of(machines, is_this) || type == "Freeze") return {};
    if (type != "Reboot" && type != "Redeploy" && type != "Preempt" && type != "Terminate")
      return invalid("the event type {} is unknown", quote(type));
    const std::string start = text_at(event, "NotBefore");
    const bool has_started = text_at(event, "EventStatus") == "Started";
    const std::optional<Instant> time =
        has_started ? os::wall_time() : parse_instant(start, "%a, %d %b %Y %H:%M:%S GMT");
    if (!time) return invalid("{} is no time", quote(start));
    reading.notices.push_back({text_at(event, "EventId"), model::TerminationNotice::Kind::kDeadline,
                               fmt::format("Azure has scheduled {} for this machine", quote(type)),
                               *time - os::wall_time()});
    // An acknowledgement starts the event for every machine that it names, so only events for this
    // machine alone are acknowledged.
    if (!has_started && machines.size() == 1) may_start_.insert(text_at(event, "EventId"));
    return {};
  }

  const os::Flag& cancel_;
  Duration patience_ = kUsualPatience;
  bool has_answered_ = false;
  std::string name_;
  std::set<std::string> may_start_;  // Events, by id.
  std::string acknowledged_;
};

}  // namespace

std::unique_ptr<NoticeSource> azure_notices(const os::Flag& cancel) {
  return std::make_unique<AzureNotices>(cancel);
}

}  // namespace drover::client
