// Judges the restarts that take turns: for a changed template, or for `job restart`.
#include "programs/sim/witness/witness.h"

namespace drover::sim {

using namespace cluster;
using enum Guarantee;

void Witness::judge_turn(const State& state, const Alloc& granted) {
  const model::Group* group =
      state.version(state.job(granted.slot.job)->version)->spec.find_group(granted.slot.group);
  const auto serves = [](const Alloc& each) {
    return each.wanted() && each.running_since && !each.checks_fail && !each.unknown_since &&
           !each.slot.is_spare;
  };
  if (group == nullptr || !serves(granted) || granted.restart.asked != granted.restart.granted)
    return;
  int restarting = 0;
  std::set<int> up;
  for (const Ref<Alloc>& other : state.allocs_of(granted.slot.job)) {
    const bool has_turn =
        other->restart.asked != 0 && other->restart.asked == other->restart.granted;
    // A replica that was not serving at its turn reduced no availability, and the same step may
    // have stopped others.
    if (has_turn && serves(*other) && other->slot != granted.slot &&
        alloc(other->id).took_turn_serving &&
        other->restart.granted_at + (group->update ? group->update->healthy_deadline : 5min) >
            granted.restart.granted_at)
      ++restarting;
    if (!has_turn && (serves(*other) || (other->stop() != nullptr &&
                                         other->stop()->since == granted.restart.granted_at)))
      up.insert(other->slot.index);
  }
  alloc(granted.id).took_turn_serving = true;
  // A user chooses how many restart at once, and has no deadline that overrides a budget.
  const bool is_for_user = granted.restart.is_for_user;
  require(is_for_user || !group->rolls() || restarting < group->update->max_parallel, kBudget,
          "{} restarts beside {} others", granted.id.short_text(), restarting);
  if (!group->disruption_budget || (granted.restart.overrode_budget && !is_for_user) ||
      up.contains(granted.slot.index))
    return;
  const int needed = least_available(*group);
  require(std::ssize(up) >= needed, kBudget, "a restart leaves {} up where the budget needs {}",
          up.size(), needed);
}

// For a task that a template may restart, and that has just been signalled.
void Witness::judge_restart(const Process& process) {
  const AllocHistory& history = alloc(process.alloc());
  const JobHistory& asked = job(process.order.job->id);
  const model::Group& group = process.group();
  const bool has_other_cause = !history.stored->wanted() || history.must_stop_from ||
                               history.restart_asked || asked.may_restart_by_check ||
                               asked.may_stop_alone || !history.ended_unasked.empty() ||
                               groups_of(process).size() > 1;
  const bool is_paced = group.disruption_budget || (group.rolls() && group.count > 1);
  require(has_other_cause || !is_paced || history.stored->restart.granted > 0, kBudget,
          "{} restarts for its template with no turn", process.name);
}

}  // namespace drover::sim
