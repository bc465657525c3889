// The part of a plan that only a job set's children need.

#include <algorithm>

#include "core/cluster/jobs/plan/planner.h"
#include "core/cluster/jobs/status.h"
#include "core/cluster/sets/members.h"

namespace drover::cluster {

// As in Kubernetes, a pod that backs off keeps its turn, unless each index has a limit of its own.
void Planner::count_turns() {
  starts_left_ = group_->count;
  if (!group_->pod) return;
  const model::Pod& pod = *group_->pod;
  starts_left_ = pod.parallelism;
  for (const auto& [key, occupants] : slots_[group_->name]) {
    const Slot* slot = occupants.slot.get();
    const bool backs_off = slot != nullptr && slot->standing == Standing::kRetrying &&
                           slot->retries.back().at > in_.now && !pod.backoff_limit_per_index;
    if (occupants.holder.alloc != nullptr || occupants.leaving > 0 || backs_off) --starts_left_;
    if (pod.is_queue && slot != nullptr && slot->standing == Standing::kSucceeded) starts_left_ = 0;
  }
}

bool Planner::may_start_member() {
  if (!in_.spec.job_set) return true;
  const bool is_first_refusal = starts_left_ <= 0 && !std::exchange(has_refused_start_, true);
  const auto explain = [&](std::string message) {
    in_.explain({},
                {Code::kDependency,
                 std::move(message),
                 {},
                 {},
                 model::remedy("jobset suspend", {in_.spec.job_set->name}, in_.spec.namespace_)});
  };
  if (is_first_refusal && in_.explain)
    explain(group_->pod->is_queue
                ? "It starts no more pods, and ends with those that run"
                : fmt::format("More of its pods start as others end: its parallelism is {}",
                              group_->pod->parallelism));
  if (starts_left_-- <= 0) return false;
  if (in_.space != nullptr) plan_.due = plan_.due + model::demand_of(*group_);
  if (!coordinator_) coordinator_ = awaited_coordinator(in_.state, *in_.state.job(in_.job));
  if (*coordinator_ != nullptr && in_.explain && !plan_.is_held_back)
    explain(fmt::format("It is placed after its coordinator, in job {}",
                        quote((*coordinator_)->key.id)));
  plan_.is_held_back = in_.holds_back || *coordinator_ != nullptr;
  return !plan_.is_held_back;
}

void Planner::fence_in(Placer& placer) {
  if (!in_.spec.job_set || in_.state.exclusive_keys().empty()) return;
  std::optional<Domains>& domains = space().domains;
  if (!domains) domains.emplace(in_.state);
  plan_.effort += in_.state.sites().size();
  const int unplaced = queued(in_.state, *in_.state.job(in_.job), *group_);
  domains->fence(placer, in_.job, in_.spec,
                 std::clamp(unplaced, 1, std::max(model::width_of(*group_), 1)));
}

}  // namespace drover::cluster
