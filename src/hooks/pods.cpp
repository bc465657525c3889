#include "hooks/pods.h"

#include "base/probe.h"

namespace drover::hooks {

// way-out: one that has come back in spite of the cordon would do so for ever.
bool must_leave(const Pod& pod, const Visit& visit) {
  const bool has_come_back = pod.tolerates_cordon && pod.created_at > visit.first_attempt_at;
  probe<"a pod comes back to a cordoned node">(has_come_back);
  return !has_come_back || pod.told_at;
}

Move move_for(const Pod& pod, const Visit& visit, Instant now) {
  constexpr Duration kUntilNextVisit = 6s;
  if (!visit.drains) return {};
  const Duration capped = visit.max_grace > 0s ? std::min(pod.grace, visit.max_grace) : pod.grace;
  Duration allowed = visit.forces ? capped : pod.grace;
  if (visit.empty_by) allowed = std::min(allowed, *visit.empty_by - pod.told_at.value_or(now));
  // A kubelet does not shorten a grace that is running, so the first must fit.
  if (visit.time_left && !pod.told_at) allowed = std::min(allowed, *visit.time_left);
  // With a grace of 0, Kubernetes forgets a pod without waiting for its exit.
  const auto grace = std::chrono::floor<std::chrono::seconds>(
      std::max(allowed, std::min<Duration>(pod.grace, 1s)));

  // one-stop: a stop that is under way only ever gets shorter.
  if (pod.told_at) return {grace < pod.grace ? Move::Kind::kDelete : Move::Kind::kWait, grace};
  const bool is_last_moment = visit.empty_by && now + capped + kUntilNextVisit >= *visit.empty_by;
  probe<"a pod is stopped for AWS's deadline">(is_last_moment);
  if (visit.forces || is_last_moment) return {Move::Kind::kDelete, grace};
  return {visit.evicts ? Move::Kind::kEvict : Move::Kind::kWait, grace};
}

bool is_overdue(const Pod& pod, Instant now) {
  return pod.told_at && now > *pod.told_at + pod.grace;
}

}  // namespace drover::hooks
