// Judges each signal: its reason, its order and its time.

#include <algorithm>

#include "programs/sim/witness/witness.h"

namespace drover::sim {

using enum Guarantee;

bool Witness::may_have_timed_out(const NodeAgent& agent, const AllocHistory& history) const {
  const std::string& id = archive_.spec(history.stored->version).id;
  const auto limit = archive_.spec(history.stored->version)
                         .find_group(history.stored->slot.group)
                         ->max_run_duration;
  if (const JobHistory* asked = lookup(jobs_, id);
      asked != nullptr && (asked->last_request > history.placed_at || !limit))
    return asked->had_time_limit;
  return limit && (agent.clock_was_set() || stage_.now() >= history.placed_at + *limit);
}

// Whether the process is past its kill time, as when an agent that was down or unable to store
// orders its stop late.
bool Witness::is_overdue(const NodeAgent& agent, const Process& process) {
  if (process.kill_at) return process.kill_at <= stage_.now();
  const node::Alloc* stored = lookup(node(agent.name()).stored, process.alloc());
  return stored != nullptr && std::ranges::any_of(stored->tasks, [&](const node::Task& task) {
           const node::Live* live = task.live();
           return live != nullptr && live->run == process.order.id.run && live->stop &&
                  live->stop->kill_at - agent.machine.steady_offset <= stage_.now();
         });
}

void Witness::judge_signal(const NodeAgent& agent, const Process& process) {
  const AllocHistory& history = alloc(process.alloc());
  // A node that cannot store still stops its work for a shutdown, and leaves no record of why.
  const bool is_warned = node(agent.name()).warned_in == agent.config.boot;
  if (may_restart_itself(process) && !is_warned) judge_restart(process);
  if (history.restart_asked || may_restart_itself(process) || has_met_windows_end(agent, process))
    return;
  const bool may_be_nodes_idea =
      history.lost_at || is_warned || job(process.order.job->id).may_stop_alone ||
      !history.ended_unasked.empty() || may_have_timed_out(agent, history);
  require(!history.stored->wanted() || may_be_nodes_idea, kOneStop, "{} is signalled for no reason",
          process.name);
  if (!may_be_nodes_idea) judge_delay(agent, process);
  for (const Process* other : live_processes(*history.stored)) {
    require(stop_rank(*other->task) >= stop_rank(*process.task) || is_overdue(agent, *other),
            kOrder, "{} is signalled while {} runs", process.name, other->name);
  }
}

// Whether a deadline explains why the process must have ended by `kill_at`. It must have been
// asked for while the allocation was on the node, and it must be near.
bool Witness::is_pressed(const NodeAgent& agent, const Process& process, Instant kill_at) {
  const AllocHistory& history = alloc(process.alloc());
  const NodeHistory& host = node(agent.name());
  const bool is_asked_for = host.warned_in == agent.config.boot ||
                            host.deadline_asked_at >= history.placed_at - kLongestCommit;
  const Duration reserve = poststop_reserve(process.group(), *process.order.node) + kSlack;
  std::optional<Instant> deadline = history.deadline;
  // A node that cannot store still acts on a deadline.
  const node::Alloc* known =
      agent.host() == nullptr ? nullptr : agent.host()->runner().find(process.alloc());
  if (known != nullptr && known->ending && known->ending->deadline)
    pull_forward(deadline, *known->ending->deadline - agent.machine.steady_offset);
  return is_asked_for && deadline && kill_at + reserve >= *deadline;
}

// For a process that is signalled only because a server has ordered its allocation to stop.
void Witness::judge_delay(const NodeAgent& agent, const Process& process) {
  const AllocHistory& history = alloc(process.alloc());
  const model::Stop* stop = history.stored->stop();
  if (stop == nullptr || stop->urgency != model::Urgency::kGraceful || is_poststop(*process.task) ||
      is_pressed(agent, process, process.kill_at.value_or(stage_.now())))
    return;
  Duration least = Duration::max();
  for (const model::Group* group : groups_of(process))
    least = std::min(least, group->shutdown_delay.value_or(0s) +
                                group->find_task(process.task->name)->shutdown_delay);
  require(stage_.now() >= history.stop_ordered_at + least, kOneStop,
          "{} is signalled before its shutdown_delay of {} is over", process.name,
          Stage::text_of(least));
}

void Witness::judge_kill(const NodeAgent& agent, const Process& process) {
  Duration least = Duration::max();
  Duration most{};
  for (const model::Group* group : groups_of(process)) {
    const Duration grace = grace_of(*group->find_task(process.task->name), *process.order.node);
    least = std::min(least, grace);
    most = std::max(most, grace);
  }
  const Duration given =
      process.kill_at.value_or(Instant{}) - process.signal_at.value_or(Instant{});
  const bool hurried = alloc(process.alloc()).hurried || job(process.order.job->id).hurried ||
                       is_pressed(agent, process, stage_.now());
  require(given <= most && (given >= least || hurried), kOneStop, "{} is killed after {}, not {}",
          process.name, Stage::text_of(given), Stage::text_of(most));
  // A slow commit delays the signal a little, and a frozen agent or a full disk for longer.
  const Duration really_given = stage_.now() - process.signalled_at;
  require(hurried || agent.was_held_up() || really_given + 1s >= least, kOneStop,
          "{} is killed only {} after its signal", process.name, Stage::text_of(really_given));
}

}  // namespace drover::sim
