// The part of a plan that moves work which is still wanted: drains, rebalances and stand-ins.

#include <cmath>

#include "base/probe.h"
#include "core/cluster/jobs/plan/planner.h"

namespace drover::cluster {

using model::Cause;
using model::Yield;

bool Planner::is_healthy(const Alloc& alloc) {
  plan_.awaits_health = true;
  const std::optional<Instant> moment = healthy_at(alloc, *group_);
  return moment && is_due(*moment);
}

// Whether the slot counts against `migrate.max_parallel`. If the group has a budget, an empty slot
// counts against the budget instead.
bool Planner::is_unsettled(const Occupants& occupants) {
  const Alloc* holder = occupants.holder.alloc.get();
  if (holder == nullptr)
    return !group_->disruption_budget &&
           (occupants.slot == nullptr || occupants.slot->standing == Standing::kRetrying);
  if (const Occupant& original = occupants.original; original.alloc != nullptr)
    return original.must_move() || original.alloc->yields == Yield::kToUpdate;
  return !occupants.holder.must_move() && !is_healthy(*holder) &&
         !is_due(holder->stamps.create_time + group_->migrate->healthy_deadline);
}

// How many must move at once to be gone before their machines end. At a slower pace, all that are
// left would stop together at the last moment.
int Planner::pace_for_notices() {
  double pace = 0;
  for (const auto& [key, occupants] : slots_[group_->name]) {
    if (occupants.holder.departure != Departure::kDrain) continue;
    const NodeRecord& host = *in_.state.node(occupants.holder.alloc->node);
    if (!host.is_drained_by_notice() || !host.drain->system_from) continue;
    const Duration stop = model::time_to_leave(*group_, host.node.max_kill_timeout,
                                               *host.drain->system_from - host.drain->updated_at);
    const Duration round = group_->migrate->min_healthy_time + 1s;
    pace +=
        1.0 /
        static_cast<double>(
            1 + (std::max<Duration>(*host.drain->system_from - stop - in_.now - 1s, 0s) / round));
  }
  return static_cast<int>(std::ceil(pace - 1e-9));
}

bool Planner::takes_turn(const Alloc& mover) {
  if (!turns_left_) {
    const GroupSlots& slots = slots_[group_->name];
    int taken = 0;
    int known = 0;
    for (const auto& [key, occupants] : slots) {
      known += key.first < group_->count ? 1 : 0;
      taken += key.first < group_->count && is_unsettled(occupants) ? 1 : 0;
    }
    if (is_unsettled({})) taken += group_->count - known;
    turns_left_ = std::max(group_->migrate->max_parallel, pace_for_notices()) - taken;
  }
  if ((*turns_left_)-- > 0) return true;
  if (in_.explain)
    explain_move(
        mover, Code::kUnhealthy,
        fmt::format(
            "waits its turn: migrate.max_parallel is {}, and as many others are not yet healthy",
            group_->migrate->max_parallel));
  return false;
}

void Planner::explain_move(const Alloc& mover, Code code, std::string_view what,
                           std::optional<Instant> until) {
  const Ref<NodeRecord> host = in_.state.node(mover.node);
  model::Reason reason{
      code,
      fmt::format("{} on node {} {}",
                  model::alloc_name(in_.spec.id, mover.slot.group, mover.slot.index),
                  quote(host->node.name), what),
      {},
      until,
      model::remedy("alloc stop", {mover.id.short_text()}, in_.spec.namespace_)};
  if (host->is_draining()) {
    reason.since = host->drain->started_at;
    pull_forward(reason.until, host->drain->system_from);
  }
  in_.explain(mover.id, std::move(reason));
}

void Planner::explain_budget(const Alloc& mover, std::string_view awaited,
                             std::optional<Instant> until) {
  if (!in_.explain) return;
  const Budgets::Ledger* ledger = draft().budgets().of(mover);
  std::string budget = ledger == nullptr ? "" : ", since its group has a disruption budget";
  if (ledger != nullptr && ledger->healthy <= ledger->needed)
    budget = fmt::format(": its disruption budget needs {} healthy, and has {}", ledger->needed,
                         ledger->healthy);
  explain_move(mover, ledger == nullptr ? Code::kUnhealthy : Code::kBudget,
               fmt::format("stays until {}{}", awaited, budget), until);
}

bool Planner::move(const SlotPlan& seat) {
  const Occupants& occupants = *seat.occupants;
  const Occupant& holder = occupants.holder;
  const Alloc& mover = *holder.alloc;
  if (holder.departure == Departure::kDrain && is_known_to_be_down(mover, *group_)) {
    probe<"a drain removes a replica that is not up">();
    if (!may_add(occupants, 0, mover.id) || !place(seat, {Cause::kDrain}))
      stop(holder.alloc, Cause::kDrain);
    return true;
  }
  if (holder.must_move()) plan_.awaits_health = true;
  if (!may_add(occupants, 0, mover.id)) {
    if (holder.must_move() && occupants.leaving == 0)
      explain_budget(mover, "a replacement is healthy");
    return false;
  }
  if (holder.departure == Departure::kStandIn) {
    place(seat, {.yield = Yield::kToStandIn});
    return true;
  }
  if (!takes_turn(mover)) return false;
  const bool has_slack = draft().budgets().allows(mover);
  if (!has_slack &&
      target_.group->ephemeral_disk.migrate) {  // A surge would start without the data.
    explain_budget(mover, "it may stop, since its disk moves only after its exit");
    return false;
  }
  probe<"a budget with no slack makes a surge">(!has_slack);
  const Uuid target = holder.departure == Departure::kRebalance ? mover.move_to : Uuid{};
  if (place(seat, {holder.cause(), has_slack ? Yield::kNone : Yield::kToSurge, target}))
    return true;
  if (target) {
    plan_.abandoned_moves.push_back(mover.id);
  } else if (group_->disruption_budget) {
    explain_budget(mover, "its replacement has room");
  } else if (in_.state.node(mover.node)->is_drained_by_notice()) {
    // Only a termination notice drains the node, so the allocation serves for as long as it can.
    if (in_.explain)
      explain_move(mover, Code::kTerminating, "stays until its replacement has room");
  } else {
    stop(holder.alloc, Cause::kDrain);
  }
  return true;
}

bool Planner::keeps_original(const Alloc& original, const Alloc& stand_in) {
  const std::string strategy = group_->disconnect_policy().reconcile;
  if (strategy.starts_with("keep_")) return strategy == "keep_original";
  if (strategy == "longest_running")
    return original.running_since.value_or(Instant::max()) <=
           stand_in.running_since.value_or(Instant::max());
  const auto score = [&](const Alloc& alloc) {
    return std::pair(alloc.version, placer().verdict_on(alloc.node).affinity);
  };
  return score(original) >= score(stand_in);
}

// Returns false if nothing more can be done for the slot in this pass.
bool Planner::update_successor(const SlotPlan& seat) {
  const Ref<Alloc>& successor = seat.occupants->holder.alloc;
  const bool stands_in = seat.occupants->original.alloc->unknown_since.has_value();
  if (successor->version == target_.version) {
    if (has_yet_to_join(*successor)) plan_.in_place.push_back(successor);
    if (stands_in) note_resting(seat);
    return true;
  }
  if (stands_in) {  // A stand-in is the allocation that serves.
    bring_up_to_date(seat);
  } else if (can_update_in_place(*successor)) {
    plan_.in_place.push_back(successor);
  } else {
    stop(successor, Cause::kUpdate);
  }
  return false;
}

// Settles a slot with two allocations whose original is reachable and has no reason to leave.
void Planner::settle_return(const Occupants& occupants) {
  const Ref<Alloc>& original = occupants.original.alloc;
  const Ref<Alloc>& successor = occupants.holder.alloc;
  const bool is_surge = original->yields == Yield::kToSurge;
  probe<"a node returns to find a stand-in">(!is_surge);
  probe<"a surge is called off">(is_surge);
  const bool stays = successor->unknown_since ||
                     (is_surge ? draft().budgets().allows(*successor) || !is_healthy(*successor)
                               : keeps_original(*original, *successor));
  stop(stays ? successor : original, Cause::kDuplicate);
}

// one-holder: a slot has two allocations only for as long as the reason for the second lasts.
void Planner::settle_pair(const SlotPlan& seat) {
  const Occupant& original = seat.occupants->original;
  const Occupant& successor = seat.occupants->holder;
  ++changes_->migrate;
  if (!update_successor(seat)) return;
  if (original.must_move()) {
    if (is_healthy(*successor.alloc) || is_known_to_be_down(*original.alloc, *group_)) {
      stop(original.alloc, original.cause());
    } else if (successor.must_move()) {
      stop(successor.alloc, Cause::kDuplicate);  // It would only have to move again.
    } else {
      explain_budget(*original.alloc,
                     fmt::format("its replacement {} is healthy", successor.alloc->id.short_text()),
                     healthy_at(*successor.alloc, *group_));
    }
  } else if (original.alloc->yields == Yield::kToUpdate) {
    settle_update(*seat.occupants);
  } else if (!original.alloc->unknown_since) {
    settle_return(*seat.occupants);
  } else if (successor.must_move() && in_.explain) {
    explain_move(*successor.alloc, Code::kUnreachable,
                 "stands in for one whose node is down, and moves once that is lost");
  }
}

}  // namespace drover::cluster
