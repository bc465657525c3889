#include "core/cluster/deployments/proposal.h"

#include <algorithm>

#include "formats/job_changes.h"

namespace drover::cluster {
namespace {

// A group gets canaries only if some replica has to be replaced.
void add_canaries(const State& state, const Refs<Alloc>& allocs, const model::Job& spec,
                  const model::Group& group, Rollout& rollout) {
  std::map<Serial, int> by_version;
  int all = 0;
  for (const Ref<Alloc>& alloc : allocs) {
    if (!alloc->wanted() || alloc->slot.group != group.name || alloc->slot.is_spare) continue;
    ++by_version[alloc->version];
    ++all;
  }
  std::erase_if(by_version, [&](const auto& entry) {
    return formats::same_work(state.version(entry.first)->spec, spec, group.name);
  });
  if (by_version.empty()) return;
  rollout.standby =
      std::ranges::max_element(by_version, {}, [](const auto& e) { return e.second; })->first;
  rollout.desired_canaries = spec.is_system() ? ((all * group.update->canary) + 99) / 100
                                              : std::min(group.update->canary, group.count);
}

void carry_over(const Deployment& last, Origin origin, Deployment& next) {
  if ((last.status == DeploymentStatus::kPaused && origin != Origin::kRollback) ||
      (last.status == DeploymentStatus::kFailed && origin == Origin::kScaling)) {
    next.status = last.status;
    next.cause = last.cause;
  }
}

}  // namespace

std::optional<Deployment> propose_deployment(const State& state, Serial job, const model::Job& spec,
                                             Origin origin) {
  if (spec.stop || spec.is_batch()) return std::nullopt;
  const Ref<Deployment> last = state.last_deployment(job);
  const Ref<JobVersion> before = last == nullptr ? nullptr : state.version(last->version);
  const Refs<Alloc> allocs = state.allocs_of(job);
  const bool is_rollback =
      origin == Origin::kRollback ||
      (origin == Origin::kScaling && last != nullptr && last->is_rollback && last->is_active());
  Deployment deployment{.job = job, .is_rollback = is_rollback};
  bool goes_on = before != nullptr;  // As after a change of count, which undoes no operator's word.
  for (const model::Group& group : spec.task_groups) {
    if (!group.rolls() || group.count == 0) continue;
    const model::UpdateStrategy& update = *group.update;
    Rollout& rollout = deployment.groups[group.name] = {update.auto_revert, update.auto_promote,
                                                        update.progress_deadline,
                                                        spec.is_system() ? 0 : group.count};
    const bool is_same = before != nullptr && formats::same_work(before->spec, spec, group.name);
    const Rollout* was = is_same ? lookup(last->groups, group.name) : nullptr;
    goes_on = goes_on && is_same;
    rollout.promoted =
        was != nullptr && was->promoted && last->status != DeploymentStatus::kSuccessful;
    if (update.canary > 0 && !is_rollback && !rollout.promoted)
      add_canaries(state, allocs, spec, group, rollout);
  }
  if (goes_on) carry_over(*last, origin, deployment);
  return deployment.groups.empty() ? std::nullopt : std::optional(std::move(deployment));
}

model::Trial trial_in(const Deployment* deployment, const SlotKey& slot, Instant now) {
  const Rollout* rollout = deployment == nullptr ? nullptr : lookup(deployment->groups, slot.group);
  if (rollout == nullptr || !deployment->is_active()) return {};
  return {.deployment = deployment->id,
          .since = now,
          .is_canary = rollout->awaits_promotion() && (slot.is_spare || slot.node)};
}

}  // namespace drover::cluster
