#include "core/hooks/pods.h"

#include "base/probe.h"

namespace drover::hooks {

// way-out: a pod that came back despite the cordon is left alone, or it would be evicted for ever.
bool must_leave(const Pod& pod, const NodeRequest& request) {
  const bool has_come_back = pod.tolerates_cordon && pod.created_at > request.first_attempt_at;
  probe<"a pod comes back to a cordoned node">(has_come_back);
  return !has_come_back || pod.told_at;
}

Move move_for(const Pod& pod, const NodeRequest& request, Instant now) {
  constexpr Duration kUntilNextRequest = 6s;
  if (!request.drains) return {};
  const Duration capped =
      request.max_grace > 0s ? std::min(pod.grace, request.max_grace) : pod.grace;
  Duration allowed = request.forces ? capped : pod.grace;
  if (request.empty_by) allowed = std::min(allowed, *request.empty_by - pod.told_at.value_or(now));
  // A kubelet does not shorten a grace that is running, so the first must fit.
  if (request.time_left && !pod.told_at) allowed = std::min(allowed, *request.time_left);
  // With a grace of 0, Kubernetes forgets a pod without waiting for its exit.
  const auto grace = std::chrono::floor<std::chrono::seconds>(
      std::max(allowed, std::min<Duration>(pod.grace, 1s)));

  // one-stop: a stop that is under way only ever gets shorter.
  if (pod.told_at) return {grace < pod.grace ? Move::Kind::kDelete : Move::Kind::kWait, grace};
  const bool is_last_moment =
      request.empty_by && now + capped + kUntilNextRequest >= *request.empty_by;
  probe<"a pod is stopped for AWS's deadline">(is_last_moment);
  if (request.forces || is_last_moment) return {Move::Kind::kDelete, grace};
  return {request.evicts ? Move::Kind::kEvict : Move::Kind::kWait, grace};
}

bool is_overdue(const Pod& pod, Instant now) {
  return pod.told_at && now > *pod.told_at + pod.grace;
}

}  // namespace drover::hooks
