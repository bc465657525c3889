// The part of a plan that brings slots to a new version: its pace, its budget and its canaries.

#include <algorithm>
#include <limits>

#include "base/probe.h"
#include "core/cluster/deployments/proposal.h"
#include "core/cluster/jobs/plan/planner.h"

namespace drover::cluster {

using model::Cause;
using model::Yield;

void Planner::aim_at(Serial version) {
  const model::Job& spec = version == in_.version ? in_.spec : in_.state.version(version)->spec;
  target_ = {version, &spec, spec.find_group(group_->name)};
  // An old version gets the current tolerations, or it could be evicted as soon as it is placed.
  if (version != in_.version) {
    old_groups_.emplace_back(*target_.group).tolerations = group_->tolerations;
    target_.group = &old_groups_.back();
  }
  placer_ = nullptr;
  unplaced_.clear();
  outdated_ = nullptr;
  successor_waits_ = false;
}

const Rollout* Planner::active_rollout(std::string_view group) const {
  const Deployment* deployment = in_.deployment.get();
  return deployment != nullptr && deployment->is_active() ? lookup(deployment->groups, group)
                                                          : nullptr;
}

Serial Planner::version_for(const Occupants& occupants) const {
  if (!is_held_ || in_spares_) return in_.version;
  if (occupants.holder.alloc != nullptr) return occupants.holder.alloc->version;
  if (occupants.last_version != 0) return occupants.last_version;
  const Rollout& rollout = in_.deployment->groups.at(group_->name);
  return rollout.awaits_promotion() && in_.state.version(rollout.standby) != nullptr
             ? rollout.standby
             : in_.version;
}

// No slot changes its version, but what fails, is lost or must move is still replaced.
void Planner::plan_held_group() {
  std::set<Serial> versions{version_for({})};
  for (const auto& [key, occupants] : slots_[group_->name]) versions.insert(version_for(occupants));
  versions.erase(in_.version);
  for (const Serial version : versions) {
    aim_at(version);
    fill_slots();
    note_unplaced();
  }
  aim_at(in_.version);
  fill_slots();
  const Rollout* rollout = active_rollout(group_->name);
  int canaries = rollout != nullptr && rollout->awaits_promotion() ? rollout->desired_canaries : 0;
  // A system job has no room for a second allocation, so its canaries replace the old ones.
  if (in_.spec.is_system()) {
    canaries -= slots_seen_ - static_cast<int>(due_for_update_.size());
    roll(in_.deployment->status == DeploymentStatus::kRunning ? canaries : 0);
  } else {
    roll(0);
    in_spares_ = true;
    for (int index = 0; index < canaries && !full(); ++index)
      fill({index, {}, &spares_[group_->name][{index, {}}]});
    in_spares_ = false;
  }
  note_unplaced();
}

// A promoted canary joins its slot as a surge, so the budget decides when the old allocation stops.
void Planner::seat_canaries() {
  for (const auto& [key, spare] : spares_[group_->name]) {
    const Ref<Alloc>& canary = spare.holder.alloc;
    if (canary == nullptr || full()) continue;
    Occupants& seat = slots_[group_->name][key];
    const bool is_crowded = seat.original.alloc != nullptr || spare.original.alloc != nullptr ||
                            seat.leaving > (seat.holder.alloc == nullptr ? 1 : 0);
    probe<"a promoted canary finds its slot crowded">(is_crowded);
    if (!is_crowded && up_since(*canary, "task_states")) {
      plan_.seatings.emplace_back(canary, seat.holder.alloc);
      seat.takes_canary = true;
      continue;
    }
    dismiss(canary, Cause::kCanaryDropped);
    if (spare.original.alloc != nullptr) dismiss(spare.original.alloc, Cause::kCanaryDropped);
  }
}

// Whether its deployment has found it unhealthy, and its slot's back-off is over.
bool Planner::is_condemned(const Occupants& occupants) {
  const Alloc& holder = *occupants.holder.alloc;
  return holder.trial.is_healthy == false && active_rollout(group_->name) != nullptr &&
         in_.deployment->status == DeploymentStatus::kRunning &&
         holder.trial.deployment == in_.deployment->id && occupants.slot != nullptr &&
         !occupants.slot->retries.empty() && occupants.slot->retries.back().failed == holder.id &&
         may_add(occupants, 0, holder.id);
}

bool Planner::has_yet_to_join(const Alloc& alloc) const {
  return target_.version == in_.version && active_rollout(group_->name) != nullptr &&
         alloc.trial.deployment != in_.deployment->id;
}

// Handles a holder that already runs the version that its slot should have.
void Planner::keep(const SlotPlan& seat) {
  const Ref<Alloc>& holder = seat.occupants->holder.alloc;
  if (has_yet_to_join(*holder)) {
    plan_.in_place.push_back(holder);
  } else if (is_condemned(*seat.occupants)) {
    probe<"an unhealthy allocation is replaced">();
    ++changes_->replace;
    place(seat, {Cause::kUnhealthy});
    return;
  }
  if (target_.version == in_.version) ++changes_->ignore;
  note_resting(seat);
}

void Planner::note_resting(const SlotPlan& seat) {
  if (!in_spares_) (target_.version == in_.version ? resting_ : due_for_update_).push_back(seat);
}

// New checks take a replica out of service until they pass, so they are paced as a new task is.
void Planner::bring_up_to_date(const SlotPlan& seat) {
  const Ref<Alloc>& holder = seat.occupants->holder.alloc;
  if (const Likeness likeness = likeness_of(*holder);
      likeness.work && likeness.checks && placer().may_stay(*holder)) {
    ++changes_->in_place;
    plan_.in_place.push_back(holder);
    note_resting(seat);
  } else if (!in_spares_ && (group_->rolls() || group_->disruption_budget)) {
    due_for_update_.push_back(seat);
  } else {
    update(seat);
  }
}

bool Planner::is_proven(const Alloc& alloc) {
  const model::Trial& trial = alloc.trial;
  if (active_rollout(group_->name) != nullptr && trial.deployment == in_.deployment->id &&
      !trial.is_healthy.value_or(group_->update->health_check != "manual"))
    return false;
  const std::optional<Instant> moment = proven_at(alloc, *group_);
  return moment && is_due(*moment);
}

// Each slot that is empty, on the move or not yet healthy takes up one of `max_parallel`, whatever
// the reason. The replicas that are worth least go first, and take up a turn even if they cannot.
void Planner::roll(int most) {
  const int due = static_cast<int>(due_for_update_.size());
  if (due == 0 || most <= 0) {
    changes_->ignore += due;
    return;
  }
  plan_.awaits_health = true;
  const auto holder_of = [](const SlotPlan& seat) -> const Alloc& {
    return *seat.occupants->holder.alloc;
  };
  for (const auto* seats : {&resting_, &due_for_update_}) {
    for (const SlotPlan& seat : group_->disruption_budget ? *seats : std::vector<SlotPlan>{})
      is_healthy(holder_of(seat));  // Schedules a pass for when the budget gains slack.
  }
  int unsettled = 0;
  int turns = most;
  if (group_->rolls()) {
    unsettled = slots_seen_ - due;
    for (const SlotPlan& seat : resting_) unsettled -= is_proven(holder_of(seat)) ? 1 : 0;
    turns = std::min(most, group_->update->max_parallel - unsettled);
  }
  std::ranges::sort(due_for_update_, {}, [&](const SlotPlan& seat) {
    const Alloc& holder = holder_of(seat);
    return std::tuple(up_since(holder).has_value(),
                      !holder.trial.deployment || holder.trial.is_healthy == true, holder.slot);
  });
  turns = std::clamp(turns, 0, due);
  for (int i = 0; i < turns && !full(); ++i) update(due_for_update_[i]);
  changes_->ignore += due - turns;
  if (!in_.explain || turns > 0) return;
  in_.explain(
      {},
      {model::Reason::Code::kUnhealthy,
       fmt::format("{} of group {} cannot be updated yet: update.max_parallel is {}, "
                   "and {} missing or not yet healthy",
                   count_of(due, "replica"), quote(group_->name), group_->update->max_parallel,
                   unsettled == 1 ? "1 is" : fmt::format("{} are", unsettled)),
       {},
       {},
       model::remedy(
           "job revert",
           {in_.spec.id,
            std::to_string(in_.state.version(holder_of(due_for_update_.back()).version)->number)},
           in_.spec.namespace_)});
}

// budget: stopping an allocation that is not up costs nothing, so a broken service can always be
// updated.
bool Planner::can_spare(const Alloc& alloc) {
  return !healthy_at(alloc, *group_) || draft().budgets().allows(alloc);
}

void Planner::update(const SlotPlan& seat) {
  const Occupants& occupants = *seat.occupants;
  const Ref<Alloc>& holder = occupants.holder.alloc;
  const bool has_slack = can_spare(*holder);
  if (has_slack && can_update_in_place(*holder)) {
    ++changes_->in_place;
    plan_.in_place.push_back(holder);
    draft().budgets().count(*holder, -1);
    return;
  }
  // The holder is a stand-in, and a slot cannot have three allocations.
  if (occupants.original.alloc != nullptr) {
    if (has_slack) {
      stop(holder, Cause::kUpdate);
    } else {
      explain_budget(*holder, "it may stop");
    }
    return;
  }
  if (!may_add(occupants, std::numeric_limits<int>::max(), holder->id)) {
    // outcome, brake: a successor has already run the new version in this slot, and its outcome
    // stands.
    if (occupants.slot->standing == Standing::kSucceeded) stop(holder, Cause::kUpdate);
    return;
  }
  ++(in_spares_ || is_held_ ? changes_->canary : changes_->replace);
  // While an allocation is leaving the slot, the holder's successor must wait for that end. A held
  // slot would only be refilled with its old version.
  if (occupants.leaving > 0 && !holder->has_started() && (!is_held_ || in_spares_))
    stop(holder, Cause::kUpdate);
  if (occupants.leaving > 0) return;
  if (!has_slack && target_.group->ephemeral_disk.is_handed_on()) {
    explain_budget(*holder, "it may stop, since its disk moves only after its exit");
    return;
  }
  probe<"an update with no slack makes a surge">(!has_slack);
  if (place(seat, {Cause::kUpdate, has_slack ? Yield::kNone : Yield::kToUpdate})) return;
  if (!has_slack) explain_budget(*holder, "its replacement has room");
  probe<"an update does not fit, so the old version runs on">();
  outdated_ = holder.get();
}

void Planner::settle_update(const Occupants& occupants) {
  const Ref<Alloc>& original = occupants.original.alloc;
  const Ref<Alloc>& successor = occupants.holder.alloc;
  const bool is_sound = is_healthy(*successor);
  const bool has_failed =
      in_.deployment != nullptr && in_.deployment->status == DeploymentStatus::kFailed;
  const bool may_go = is_sound || !group_->disruption_budget || !healthy_at(*original, *group_);
  // A successor is dropped if it failed, or if it would only have to move again.
  if ((has_failed && (!is_sound || successor->trial.is_healthy != true)) ||
      (!may_go && occupants.holder.must_move())) {
    stop(successor, Cause::kDuplicate);
  } else if (is_condemned(occupants)) {
    stop(successor, Cause::kUnhealthy);
  } else if (may_go) {
    stop(original, Cause::kUpdate);
  } else {
    explain_budget(*original,
                   fmt::format("its replacement {} is healthy", successor->id.short_text()),
                   healthy_at(*successor, *group_));
  }
}

}  // namespace drover::cluster
