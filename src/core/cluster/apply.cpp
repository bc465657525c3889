// Writes what a plan has decided into the state.

#include <utility>

#include "core/cluster/cluster.h"
#include "core/cluster/deployments/proposal.h"

namespace drover::cluster {

void Cluster::apply(const Plan& plan, const JobRecord& job, Uuid eval) {
  for (const Ref<Alloc>& alloc : plan.losses)
    end(*state_.alloc(alloc->id), model::Outcome::kLost, model::Mishap::kNodeDown);
  if (job.urgency != model::Urgency::kGraceful) {
    for (const Ref<Alloc>& alloc : state_.allocs_of(job.serial)) {
      if (!alloc->ended() && !alloc->wanted()) order_stop(*alloc, job.stop_cause, job.urgency);
    }
  }
  for (const auto& [alloc, cause] : plan.stops)
    order_stop(*state_.alloc(alloc->id), cause == model::Cause::kJobStop ? job.stop_cause : cause,
               job.urgency, plan.over_budget.contains(alloc->id));
  for (const Uuid id : plan.abandoned_moves) {
    Alloc alloc = *state_.alloc(id);
    alloc.move_to = {};
    mark(state_.put(std::move(alloc))->slot.job, "alloc-stop");
  }
  for (const auto& [id, is_healthy] : plan.verdicts) put_verdict(*state_.alloc(id), is_healthy);
  for (const Ref<Alloc>& old : plan.in_place) update_in_place(*state_.alloc(old->id), job, eval);
  for (const auto& [canary, holder] : plan.seatings) seat(*state_.alloc(canary->id), holder.get());
  for (const Uuid id : plan.restarts)
    grant_restart(*state_.alloc(id), plan.over_budget.contains(id));
  for (const Ref<Alloc>& planned : plan.placements) {
    Alloc alloc = *planned;
    alloc.eval = eval;
    place(std::move(alloc), plan);
    if (job.set != 0) note_member_placed(*planned);
  }
}

void Cluster::update_in_place(Alloc alloc, const JobRecord& job, Uuid eval) {
  const model::Job& spec = state_.version(job.version)->spec;
  if (spec.priority < alloc.priority) agenda_.room_freed(alloc.node);  // Others may now preempt it.
  if (!same_checks(state_.group_of(alloc), *spec.find_group(alloc.slot.group)))
    alloc.checks_fail = true;  // Until its node speaks of the new ones.
  alloc.version = job.version;
  alloc.priority = spec.priority;
  alloc.eval = eval;
  alloc.trial = trial_in(state_.deployment_of(job.serial).get(), alloc.slot, state_.now());
  put_and_order(std::move(alloc));
}

void Cluster::grant_restart(Alloc alloc, bool overrides_budget) {
  alloc.restart.granted = alloc.restart.asked;
  alloc.restart.granted_at = state_.now();
  alloc.restart.overrode_budget = overrides_budget;
  put_and_order(std::move(alloc));
}

void Cluster::seat(Alloc canary, const Alloc* holder) {
  canary.slot.is_spare = false;
  if (holder != nullptr) {
    Alloc original = *state_.alloc(holder->id);
    original.yields = model::Yield::kToUpdate;
    original.next = canary.id;
    canary.previous = state_.put(std::move(original))->id;
  }
  state_.put(std::move(canary));
}

void Cluster::place(Alloc alloc, const Plan& plan) {
  for (const Uuid id : alloc.preempted) {
    Alloc victim = *state_.alloc(id);
    victim.preempted_by = alloc.id;
    mark(victim.slot.job, "preemption");
    order_stop(std::move(victim), model::Cause::kPreemption, model::Urgency::kGraceful,
               plan.over_budget.contains(id));
  }
  if (alloc.previous) {
    Alloc previous = *state_.alloc(alloc.previous);
    previous.next = alloc.id;
    if (const model::Yield* yield = lookup(plan.yields, previous.id)) previous.yields = *yield;
    state_.put(std::move(previous));
  }
  // When either will have to leave is for the next plan to note.
  if (!plan.yields.empty() || state_.sites().of(alloc.node).troubled)
    mark(alloc.slot.job, "node-update");
  put_and_order(std::move(alloc));
}

}  // namespace drover::cluster
