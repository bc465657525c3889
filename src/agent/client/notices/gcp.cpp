// Compute Engine's preemption and host maintenance.
#include "agent/client/notices/source.h"
#include "base/json.h"
#include "io/net/instance_metadata.h"
#include "io/os/system.h"

namespace drover::client {

namespace {

class GcpNotices final : public NoticeSource {
 public:
  explicit GcpNotices(const os::Flag& cancel) : cancel_(cancel) {}

  // A notice with no time counts from when it is first seen, which may be a poll late.
  Reading read() override {
    using enum model::TerminationNotice::Kind;
    Reading reading;
    const Result<std::string> preempted = value_of("preempted", {"TRUE", "FALSE"});
    if (preempted == "TRUE")
      reading.notices.push_back({"preempted", kDeadline, "Google is preempting this machine", 29s});
    // A live migration stops nothing.
    const Result<std::string> maintenance =
        value_of("maintenance-event", {"NONE", "MIGRATE_ON_HOST_MAINTENANCE", kStops});
    if (maintenance == kStops)
      reading.notices.push_back({"maintenance", kDeadline,
                                 "Google will stop this machine for maintenance",
                                 time_until_maintenance()});
    if (!maintenance) reading.status = Failure(maintenance.error());
    if (!preempted) reading.status = Failure(preempted.error());
    return reading;
  }

 private:
  static constexpr const char* kStops = "TERMINATE_ON_HOST_MAINTENANCE";

  [[nodiscard]] Result<std::string> ask(const std::string& key) const {
    return TRY(net::MetadataService::find("GCE_METADATA_HOST", {2s, &cancel_}))
        .ask({.method = "GET",
              .target = "/computeMetadata/v1/instance/" + key,
              .headers = {{"Metadata-Flavor", "Google"}}});
  }

  // Some machines are warned days ahead, and are told the time. An hour is usual for the others.
  Duration time_until_maintenance() {
    const Result<std::string> upcoming = ask("upcoming-maintenance?alt=json");
    if (upcoming || upcoming.error().code == Error::Code::kNotFound)
      maintenance_at_ = parse_instant(
          text_at(parse_json(upcoming.value_or("")).value_or(nullptr), "windowStartTime"));
    return maintenance_at_ > os::wall_time() ? *maintenance_at_ - os::wall_time() : 59min;
  }

  [[nodiscard]] Result<std::string> value_of(const std::string& key, const Strings& known) const {
    std::string value = TRY(ask(key));
    if (std::ranges::count(known, value) == 0)
      return invalid("{} has the unknown value {}", key, quote(value));
    return value;
  }

  const os::Flag& cancel_;
  // Cached, so that a failed read cannot bring the deadline closer.
  std::optional<Instant> maintenance_at_;
};

}  // namespace

std::unique_ptr<NoticeSource> gcp_notices(const os::Flag& cancel) {
  return std::make_unique<GcpNotices>(cancel);
}

}  // namespace drover::client
