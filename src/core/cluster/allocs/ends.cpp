#include "core/cluster/allocs/ends.h"

#include "base/check.h"
#include "base/probe.h"
#include "core/cluster/allocs/handover.h"
#include "core/cluster/allocs/outbox.h"
#include "core/cluster/allocs/retries.h"
#include "core/cluster/allocs/stops.h"
#include "core/cluster/deployments/changes.h"
#include "core/cluster/jobs/evals.h"
#include "formats/job_changes.h"
#include "model/sets/group_rules.h"

namespace drover::cluster {
namespace {

using model::Outcome;

// The successor could not start before this end, so its healthy_deadline runs from now.
void restart_trial_after(Cluster& cluster, const Alloc& ended) {
  const Ref<Alloc> next = ended.next ? cluster.state().alloc(ended.next) : nullptr;
  if (next == nullptr || !next->trial.deployment || !next->wanted() || next->has_started()) return;
  Alloc successor = *next;
  successor.trial.since = cluster.now();
  cluster.put(std::move(successor));
}

}  // namespace

void end_alloc(Cluster& cluster, Alloc alloc, model::Outcome outcome, model::Mishap mishap) {
  const State& state = cluster.state();

  CHECK(!alloc.ended());
  const bool settles = settles_slot(state, alloc, outcome);
  const model::Group& group = state.group_of(alloc);
  const bool may_retry =
      outcome == Outcome::kFailed &&
      (mishap == model::Mishap::kNone || model::rules_of(group).retries_after_time_limit);
  if (settles) settle_slot(cluster, alloc, outcome, may_retry);
  // The slot failed because of a successor, not this allocation, so it is reopened.
  if (const Ref<Slot> slot = state.slot(alloc.slot);
      !settles && alloc.yields == model::Yield::kNone && slot != nullptr &&
      slot->standing == Standing::kFailed && !alloc.next)
    cluster.erase(slot);

  const model::Stop* stop = alloc.stop();
  probe<"work finishes while its stop is on the way">(outcome == Outcome::kSucceeded &&
                                                      stop != nullptr);
  probe<"a preempted allocation is lost">(outcome == Outcome::kLost && stop != nullptr &&
                                          stop->cause == model::Cause::kPreemption);
  alloc.phase =
      model::Ended{outcome, stop == nullptr ? std::nullopt : std::optional(*stop), mishap};
  alloc.unknown_since.reset();
  alloc.waits.clear();
  alloc.services.clear();
  const Ref<Alloc> ended = cluster.put(std::move(alloc));

  restart_trial_after(cluster, *ended);
  if (outcome == Outcome::kLost)
    tell(cluster, ended->node, ended->id, OrderKind::kAbandon);  // An unfit node still listens.
  release_original(cluster, *ended);
  if (ended->previous && outcome != Outcome::kLost)
    release_disks(cluster, state.allocs_in(ended->slot));

  for (const Ref<Alloc>& successor : state.allocs_in(ended->slot)) {
    if (successor->wanted() && successor->node != ended->node)
      tell(cluster, successor->node, successor->id, OrderKind::kAssign);
  }
}

bool speaks_for_slot(const State& state, const Alloc& alloc) {
  const Ref<JobRecord> job = state.job(alloc.slot.job);
  const model::Job& current = state.version(job->version)->spec;
  const Ref<Deployment> deployment = deployment_of(state, job->serial);
  if (alloc.version != job->version &&
      (deployment == nullptr || !deployment->holds(alloc.slot.group)) &&
      !formats::same_work(state.version(alloc.version)->spec, current, alloc.slot.group))
    return false;
  if (alloc.slot.index >= current.find_group(alloc.slot.group)->count) return false;
  if (alloc.wanted() && alloc.yields != model::Yield::kNone) return false;
  return alloc.wanted() || (current.is_batch() && alloc.version >= job->run_since &&
                            std::ranges::none_of(state.allocs_in(alloc.slot), &Alloc::wanted));
}

bool settles_slot(const State& state, const Alloc& alloc, model::Outcome outcome) {
  return (outcome == Outcome::kSucceeded || (outcome == Outcome::kFailed && alloc.wanted())) &&
         speaks_for_slot(state, alloc);
}

void settle_slot(Cluster& cluster, Alloc& alloc, model::Outcome outcome, bool may_retry) {
  const Ref<Slot> known = cluster.state().slot(alloc.slot);
  if (known != nullptr && known->standing == Standing::kSucceeded) return;
  Slot slot = known == nullptr ? Slot{.key = alloc.slot} : *known;
  slot.standing = outcome == Outcome::kSucceeded ? Standing::kSucceeded : Standing::kFailed;
  if (may_retry) charge_retry(cluster, slot, alloc);
  cluster.put(std::move(slot));
}

bool charge_retry(Cluster& cluster, Slot& slot, Alloc& alloc) {
  const State& state = cluster.state();
  // Its retry was charged when it was judged unhealthy.
  if (!slot.retries.empty() && slot.retries.back().failed == alloc.id) {
    slot.standing = Standing::kRetrying;
    return true;
  }
  const Ref<JobRecord> job = state.job(alloc.slot.job);
  const model::Job& spec = state.version(job->version)->spec;
  const auto& policy = spec.find_group(alloc.slot.group)->reschedule_policy;
  if (!policy || spec.stop || !add_retry(slot.retries, *policy, alloc, cluster.now())) return false;
  slot.standing = Standing::kRetrying;
  alloc.followup_eval = open_eval(cluster, *job, "alloc-failure", slot.retries.back().at)->id;
  return true;
}

void release_disks(Cluster& cluster, const Refs<Alloc>& allocs) {
  const State& state = cluster.state();
  for (const Ref<Alloc>& donor : allocs) {
    if (!donor->ended() || !state.group_of(*donor).ephemeral_disk.is_handed_on() ||
        is_disk_wanted(state, *donor))
      continue;
    // A lost allocation may still run, and its node must then be told to abandon it.
    const bool may_run = std::ranges::any_of(donor->tasks, [](const model::TaskStatus& task) {
      return task.state != model::TaskState::kDead;
    });
    if (!may_run) tell(cluster, donor->node, donor->id, OrderKind::kRecorded);
  }
}

}  // namespace drover::cluster
