#include "core/cluster/jobs/wakeups.h"

#include "core/cluster/allocs/ends.h"
#include "core/cluster/deployments/changes.h"
#include "core/cluster/disruption/health.h"

namespace drover::cluster {
namespace {

// Whether its successor needs nothing from its end but the order to start.
bool has_handed_over(const State& state, const Alloc& alloc) {
  const Ref<Alloc> next = alloc.next && !alloc.wanted() ? state.alloc(alloc.next) : nullptr;
  return next != nullptr && next->wanted() && !next->move_to &&
         next->version == state.job(alloc.slot.job)->version &&
         !state.sites().of(next->node).troubled;
}

// Whether the job's next pass may depend on the health of its allocations.
bool minds_health(const Cluster& cluster, Serial job) {
  return cluster.agenda().awaits_health(job) || active_deployment(cluster.state(), job) != nullptr;
}

// Wakes the job so that a plan notes when this allocation, or its predecessor, will have to leave.
void wake_for_placement(Cluster& cluster, const Alloc& alloc) {
  const State& state = cluster.state();
  const Ref<Alloc> previous = alloc.previous ? state.alloc(alloc.previous) : nullptr;
  if (state.sites().of(alloc.node).troubled ||
      (previous != nullptr && previous->wanted() && previous->yields != model::Yield::kNone))
    wake_job(cluster, alloc.slot.job, "node-update");
}

void wake_for_stop(Cluster& cluster, const Alloc& before, const Alloc& after) {
  const Serial job = after.slot.job;
  if (after.preempted_by != before.preempted_by) wake_job(cluster, job, "preemption");
  // The time of its loss has changed, or another's move may have been waiting for it.
  if (cluster.state().sites().of(after.node).record->is_unhealthy() || minds_health(cluster, job))
    wake_job(cluster, job, "node-update");
  cluster.agenda().room_freed(after.node);
}

// Most ends leave the job nothing to do, and a pass over a large one is costly.
void wake_for_end(Cluster& cluster, const Alloc& before, model::Outcome outcome) {
  const State& state = cluster.state();
  const Serial job = before.slot.job;
  const auto concerns_job = [&] {
    if (active_deployment(state, job) != nullptr) return true;
    // The ended allocation may have kept another of the job's allocations off its node.
    if (!state.evals_with(EvalStatus::kBlocked, job).empty()) return true;
    if (!settles_slot(state, before, outcome)) return !has_handed_over(state, before);
    return cluster.agenda().awaits_health(job) ||
           state.slot(before.slot)->standing == Standing::kRetrying;
  };
  if (!state.version(state.job(job)->version)->spec.stop && concerns_job())
    wake_job(cluster, job, outcome == model::Outcome::kLost ? "node-update" : "queued-allocs");
  cluster.agenda().room_freed(before.node);
}

void wake_for_health(Cluster& cluster, const Alloc& before, const Alloc& after) {
  const State& state = cluster.state();
  const Serial job = after.slot.job;
  if (!minds_health(cluster, job)) return;
  const model::Group& group = state.group_of(after);
  const bool is_on_trial = !cluster.agenda().awaits_health(job) && !after.trial.is_healthy &&
                           after.trial.deployment == deployment_of(state, job)->id &&
                           !proven_at(before, group);
  if (!is_on_trial) {
    wake_job(cluster, job, "node-update");
  } else if (const std::optional<Instant> moment = proven_at(after, group)) {
    // A deployment has nothing to do for a newly started allocation until its min_healthy_time is
    // over.
    cluster.agenda().wake_by(job, after.priority, *moment);
  }
}

bool is_stopped_sooner(const Alloc& before, const Alloc& after) {
  const model::Stop* was = before.stop();
  const model::Stop* is = after.stop();
  return is != nullptr &&
         (was == nullptr || was->urgency != is->urgency || was->deadline != is->deadline);
}

void wake_for_update(Cluster& cluster, const Alloc& before, const Alloc& after) {
  const Serial job = after.slot.job;
  if (is_stopped_sooner(before, after)) wake_for_stop(cluster, before, after);
  if (after.move_to != before.move_to) wake_job(cluster, job, "alloc-stop");
  if (before.next && !after.next) wake_job(cluster, job, "node-update");  // It has its slot back.
  if (after.priority < before.priority)
    cluster.agenda().room_freed(after.node);  // Others may now preempt it.
  if (after.version == before.version &&
      (after.running_since != before.running_since || after.checks_fail != before.checks_fail))
    wake_for_health(cluster, before, after);
}

void wake_for_alloc(Cluster& cluster, const Alloc* before, const Alloc* after) {
  if (after == nullptr) {
    // Erasing the allocation frees any restart turn that it still held for its slot.
    if (before->restart.granted != 0 && cluster.agenda().awaits_health(before->slot.job))
      wake_job(cluster, before->slot.job, "node-update");
    return;
  }
  if (before == nullptr) {
    wake_for_placement(cluster, *after);
    return;
  }
  if (after->restart.asked != before->restart.asked)
    wake_job(cluster, after->slot.job, "node-update");
  if (!after->ended()) {
    wake_for_update(cluster, *before, *after);
  } else if (!before->ended()) {
    wake_for_end(cluster, *before, std::get<model::Ended>(after->phase).outcome);
  } else if (after->ended_as(model::Outcome::kLost) && after->next == before->next) {
    wake_job(cluster, after->slot.job, "node-update");  // Its node may have said that it finished.
  }
}

void wake_for_node(Cluster& cluster, const NodeRecord*, const NodeRecord* after) {
  if (after == nullptr) return;
  for (const Alloc* tenant : cluster.state().sites().of(after->node.id).tenants)
    wake_job(cluster, tenant->slot.job, after->is_draining() ? "node-drain" : "node-update");
}

void wake_for_job(Cluster& cluster, const JobRecord* before, const JobRecord* after) {
  if (before == nullptr || after == nullptr) return;
  if (after->launched_until != before->launched_until)
    wake_job(cluster, after->serial, "periodic-job");
  if (after->part.failures > before->part.failures)
    wake_job(cluster, after->serial, "alloc-failure");
}

void wake_for_deployment(Cluster& cluster, const Deployment*, const Deployment* after) {
  if (after != nullptr) wake_job(cluster, after->job, "deployment-watcher");
}

}  // namespace

void wake_jobs_on_changes(Cluster& cluster) {
  cluster.listen<Alloc>(wake_for_alloc);
  cluster.listen<NodeRecord>(wake_for_node);
  cluster.listen<JobRecord>(wake_for_job);
  cluster.listen<Deployment>(wake_for_deployment);
}

void wake_job(Cluster& cluster, Serial job, std::string_view trigger) {
  const State& state = cluster.state();
  const bool is_large =
      std::cmp_greater(size_of(state, *state.job(job)), cluster.config().large_job_size);
  cluster.agenda().mark(job, rank_of(state, job), trigger, is_large);
}

int rank_of(const State& state, Serial job) {
  const model::Job& spec = state.version(state.job(job)->version)->spec;
  return spec.stop ? Agenda::kAboveAll : spec.priority;
}

std::size_t size_of(const State& state, const JobRecord& job) {
  const model::Job& spec = state.version(job.version)->spec;
  std::size_t asked = 0;
  for (const model::Group& group : spec.task_groups)
    asked += spec.is_system() ? state.sites().size() : static_cast<std::size_t>(group.count);
  int present = 0;
  for (const auto& [group, tally] : state.tallies(job.serial)) present += tally.unended();
  return std::max(asked, static_cast<std::size_t>(present));
}

}  // namespace drover::cluster
