// way-out: what a termination waits for, and until when.

#include "base/check.h"
#include "base/text.h"
#include "core/hooks/termination.h"

namespace drover::hooks {
namespace {

using Code = model::Reason::Code;

model::Reason for_exits(int count, const std::string& obstacle) {
  const std::string exits = count_of(count, "exit");
  if (obstacle.empty()) return {Code::kStopping, exits};
  return {Code::kBudget, fmt::format("{}: {}", exits, obstacle)};
}

model::Reason for_balancers(const BalancerTargets& balancers, const Pace& pace) {
  if (pace.failures() > 0) return {Code::kBackOff, "AWS: " + pace.trouble()};
  Strings names;
  for (const BalancerTarget& place : balancers) {
    if (!place.has_left) names.push_back(place.balancer);
  }
  return {Code::kDraining, names.empty() ? "The search of load balancers"
                                         : "Connections to drain from " + join(names, ", ")};
}

}  // namespace

std::optional<model::Reason> Termination::reason(const Settings& settings, Instant now) const {
  if (record_.step == Step::kDone) return std::nullopt;
  std::optional<Instant> until = record_.deadline();
  if (record_.step == Step::kRemoving) until = *record_.let_go_at + 48h;
  if (record_.outage_since) {
    if (settings.api_wait && record_.is_held() && record_.release != Release::kApiWait)
      pull_forward(until, *record_.outage_since + *settings.api_wait);
    return model::Reason{Code::kUnreachable,
                         "The cluster's API, which is unreachable: " + requests_.trouble(),
                         record_.outage_since, until.value_or(record_.began + kLongestHold)};
  }
  const NodeStatus seen = node_status_.value_or(NodeStatus{});
  model::Reason reason = [&]() -> model::Reason {
    switch (record_.step) {
      case Step::kFinding: return {Code::kStarting, "A node with this instance id"};
      case Step::kQueued: return {Code::kRateLimited, "A turn, under --max-drain-concurrency"};
      case Step::kPausing: return {Code::kBackOff, "The next attempt. " + seen.obstacle};
      case Step::kDraining:
      case Step::kForcing: return for_exits(seen.work, seen.obstacle);
      case Step::kDeregistering: return for_balancers(balancers_, deregistration_);
      case Step::kConfirming:
        if (record_.release == Release::kApiWait) return {Code::kAwaitsEnd, "The hook's timeout"};
        if (seen.system_work > 0) return for_exits(seen.system_work, "");
        [[fallthrough]];
      case Step::kCompleting: return {Code::kAwaitsEnd, "AWS to take the completion"};
      case Step::kRemoving:
        return {Code::kAwaitsEnd,
                record_.node.empty() ? "A node that joins late" : "The node to go down"};
      case Step::kPooled:
        until = now + kBetweenPoolChecks;
        if (pool_.failures() > 0) return {Code::kBackOff, "AWS: " + pool_.trouble()};
        return {Code::kIneligible, "The instance to leave its warm pool"};
      case Step::kReopening: return {Code::kIneligible, "Its node to take work again"};
      case Step::kDone: break;
    }
    UNREACHABLE();
  }();
  if (const std::optional<Duration> limit = step_limit(settings))
    pull_forward(until, record_.heard_at.value_or(now) + *limit - record_.spent_in_step);
  reason.until = until.value_or(record_.began + kLongestHold);
  return reason;
}

}  // namespace drover::hooks
