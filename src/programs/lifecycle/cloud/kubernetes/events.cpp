#include "programs/lifecycle/cloud/kubernetes/events.h"

#include "base/check.h"
#include "programs/cloud/clock.h"

namespace drover::cloud::kubernetes {
namespace {

using enum hooks::News::Kind;

Status record(Api& api, const std::string& reason, const hooks::News& news,
              JsonObject fields = {}) {
  fields.insert({{"eventID", news.about.request_id},
                 {"ec2InstanceId", news.about.instance},
                 {"asgName", news.about.group},
                 {"details", news.message}});
  const std::string time = format_instant(std::chrono::floor<std::chrono::seconds>(now().wall));
  TRY(api.call("POST", "namespaces/default/events", "Event",
               JsonObject{{"apiVersion", "v1"},
                          {"kind", "Event"},
                          {"metadata", JsonObject{{"generateName", "lifecycle-manager."}}},
                          {"involvedObject", JsonObject{{"kind", "LifecycleManager"},
                                                        {"namespace", "default"},
                                                        {"name", news.about.instance}}},
                          {"source", JsonObject{{"component", "drover-lifecycle"}}},
                          {"reason", reason},
                          {"type", reason.ends_with("Failed") ? "Warning" : "Normal"},
                          {"message", to_text(fields)},
                          {"count", 1},
                          {"firstTimestamp", time},
                          {"lastTimestamp", time}}));
  return {};
}

Status record_for_balancers(Api& api, const hooks::News& news) {
  if (news.balancers.empty() && news.kind == kDeregistrationFailed)
    return record(api, "TargetDeregisterFailed", news);
  for (const hooks::BalancerTarget& place : news.balancers) {
    const std::string result = place.has_left ? "DeregisterSucceeded" : "DeregisterFailed";
    TRY(place.port == 0 ? record(api, "Instance" + result, news,
                                 {{"elbType", "classic-elb"}, {"elbName", place.balancer}})
                        : record(api, "Target" + result, news,
                                 {{"elbType", "target-group"},
                                  {"targetGroup", place.balancer},
                                  {"port", std::to_string(place.port)}}));
  }
  return {};
}

}  // namespace

Status record_events(Api& api, const hooks::News& news) {
  switch (news.kind) {
    case kProgress:
    case kTrouble:
    case kRejected: return {};
    case kReceived: return record(api, "LifecycleHookReceived", news);
    case kProcessed: return record(api, "LifecycleHookProcessed", news);
    case kFailed: return record(api, "LifecycleHookFailed", news);
    case kDrained: return record(api, "NodeDrainSucceeded", news);
    case kDrainFailed: return record(api, "NodeDrainFailed", news);
    case kForced: return record(api, "GracefulPodDeletionAfterDrainFailed", news);
    case kDeregistered:
    case kDeregistrationFailed: return record_for_balancers(api, news);
    case kRemoved: return record(api, "NodeDeleteSucceeded", news);
    case kRemovalFailed: return record(api, "NodeDeleteFailed", news);
  }
  UNREACHABLE();
}

}  // namespace drover::cloud::kubernetes
