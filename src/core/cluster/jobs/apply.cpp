#include "core/cluster/jobs/apply.h"

#include "base/check.h"
#include "core/cluster/allocs/ends.h"
#include "core/cluster/allocs/outbox.h"
#include "core/cluster/allocs/stops.h"
#include "core/cluster/deployments/changes.h"
#include "core/cluster/deployments/proposal.h"

namespace drover::cluster {
namespace {

void update_in_place(Cluster& cluster, Alloc alloc, const JobRecord& job, Uuid eval) {
  const State& state = cluster.state();
  const model::Job& spec = state.version(job.version)->spec;
  CHECK(alloc.wanted() && alloc.slot.job == job.serial);
  if (!same_checks(state.group_of(alloc), *spec.find_group(alloc.slot.group)))
    alloc.checks_fail = true;  // The new checks count as failing until the node reports on them.
  alloc.version = job.version;
  alloc.priority = spec.priority;
  alloc.eval = eval;
  alloc.trial = trial_in(deployment_of(state, job.serial).get(), alloc.slot, cluster.now());
  put_and_order(cluster, std::move(alloc));
}

void grant_restart(Cluster& cluster, Alloc alloc, bool overrides_budget) {
  CHECK(alloc.restart.is_awaited());
  alloc.restart.granted = alloc.restart.asked;
  alloc.restart.granted_at = cluster.now();
  alloc.restart.overrode_budget = overrides_budget;
  put_and_order(cluster, std::move(alloc));
}

void seat_canary(Cluster& cluster, Alloc canary, const Alloc* holder) {
  CHECK(canary.slot.is_spare);
  canary.slot.is_spare = false;
  if (holder != nullptr) {
    Alloc original = *cluster.state().alloc(holder->id);
    original.yields = model::Yield::kToUpdate;
    original.next = canary.id;
    canary.previous = cluster.put(std::move(original))->id;
  }
  cluster.put(std::move(canary));
}

void store_placement(Cluster& cluster, Alloc alloc, const Plan& plan) {
  const State& state = cluster.state();
  CHECK(alloc.wanted() && state.sites().of(alloc.node).open);
  for (const Uuid id : alloc.preempted) {
    Alloc victim = *state.alloc(id);
    victim.preempted_by = alloc.id;

    order_stop(cluster, std::move(victim), model::Cause::kPreemption, model::Urgency::kGraceful,
               plan.over_budget.contains(id));
  }
  if (alloc.previous) {
    Alloc previous = *state.alloc(alloc.previous);
    previous.next = alloc.id;
    if (const model::Yield* yield = lookup(plan.yields, previous.id)) previous.yields = *yield;
    cluster.put(std::move(previous));
  }
  put_and_order(cluster, std::move(alloc));
}

}  // namespace

void apply_plan(Cluster& cluster, const Plan& plan, const JobRecord& job, Uuid eval) {
  const State& state = cluster.state();
  for (const Ref<Alloc>& alloc : plan.losses)
    end_alloc(cluster, *state.alloc(alloc->id), model::Outcome::kLost, model::Mishap::kNodeDown);
  if (job.urgency != model::Urgency::kGraceful) {
    for (const Ref<Alloc>& alloc : state.allocs_of(job.serial)) {
      if (!alloc->ended() && !alloc->wanted())
        order_stop(cluster, *alloc, job.stop_cause, job.urgency);
    }
  }
  for (const auto& [alloc, cause] : plan.stops)
    order_stop(cluster, *state.alloc(alloc->id),
               cause == model::Cause::kJobStop ? job.stop_cause : cause, job.urgency,
               plan.over_budget.contains(alloc->id));
  for (const Uuid id : plan.abandoned_moves) {
    Alloc alloc = *state.alloc(id);
    alloc.move_to = {};
    cluster.put(std::move(alloc));
  }
  for (const auto& [id, is_healthy] : plan.verdicts)
    put_verdict(cluster, *state.alloc(id), is_healthy);
  for (const Ref<Alloc>& old : plan.in_place)
    update_in_place(cluster, *state.alloc(old->id), job, eval);
  for (const auto& [canary, holder] : plan.seatings)
    seat_canary(cluster, *state.alloc(canary->id), holder.get());
  for (const Uuid id : plan.restarts)
    grant_restart(cluster, *state.alloc(id), plan.over_budget.contains(id));
  for (const Ref<Alloc>& planned : plan.placements) {
    Alloc alloc = *planned;
    alloc.eval = eval;
    store_placement(cluster, std::move(alloc), plan);
  }
}

}  // namespace drover::cluster
