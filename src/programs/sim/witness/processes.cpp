// Judges what happens on the machines.

#include <algorithm>

#include "core/protocol/stored.h"
#include "programs/sim/witness/witness.h"

namespace drover::sim {
namespace {

using enum Guarantee;

std::vector<const Process*> live_besides(const NodeAgent& agent, const Process& process) {
  std::vector<const Process*> live;
  for (const auto& [id, other] : agent.machine.runs()) {
    if (!other.end && &other != &process) live.push_back(&other);
  }
  return live;
}

}  // namespace

void Witness::node_stored(const NodeAgent& agent, const durable::Batch& batch) {
  judge_secrecy(batch);
  durable::Rows rows;
  for (const auto& [key, bytes] : batch) {
    if (bytes) rows[key] = *bytes;
  }
  protocol::StoredNode written = protocol::decode_node(rows).value();
  for (node::Record& record : written.records) {
    auto* now = std::get_if<node::Alloc>(&record);
    if (now == nullptr) continue;
    const Uuid id = now->assignment.id;
    if (restore_) judge_during_restore(agent, *now);
    if (now->ending) pull_forward(alloc(id).must_stop_from, stage_.now());
    node::Alloc& stored = node(agent.name()).stored[id];
    if (now->ending && now->ending->deadline &&
        (!stored.ending ||
         stored.ending->deadline.value_or(Instant::max()) > *now->ending->deadline + 1s))
      alloc(id).deadline_set_at = stage_.now();
    if (now->ending && now->ending->deadline)
      pull_forward(alloc(id).deadline, *now->ending->deadline - agent.machine.steady_offset);
    if (stored.serial == now->serial) judge_deadlines(agent, stored, *now);
    stored = std::move(*now);
  }
}

void Witness::judge_deadlines(const NodeAgent& agent, const node::Alloc& before,
                              const node::Alloc& after) {
  bool stands = (!before.began || after.began <= before.began) &&
                (!before.ending || (after.ending && after.ending->since <= before.ending->since &&
                                    after.ending->deadline.value_or(Instant::max()) <=
                                        before.ending->deadline.value_or(Instant::max())));
  for (std::size_t i = 0; i < before.tasks.size(); ++i) {
    const node::Live* was = before.tasks[i].live();
    const node::Live* is = after.tasks[i].live();
    if (was != nullptr && is != nullptr && was->run == is->run && was->stop) {
      // A timetable that never reached its shim counts from the real signal.
      const Process* process =
          lookup(agent.machine.runs(), node::RunId{after.assignment.id, is->run});
      const bool was_told = process != nullptr && process->kill_at &&
                            *process->kill_at + agent.machine.steady_offset <= was->stop->kill_at;
      const bool is_from_earlier_agent = !was_told && agent.has_restarted();
      stands =
          stands && is->stop && (is->stop->kill_at <= was->stop->kill_at || is_from_earlier_agent);
    }
    const auto* waited = std::get_if<node::BackingOff>(&before.tasks[i].phase);
    const auto* waits = std::get_if<node::BackingOff>(&after.tasks[i].phase);
    if (waited != nullptr && waits != nullptr && before.runs == after.runs &&
        before.tasks[i].status.restarts == after.tasks[i].status.restarts)
      stands = stands && waits->until == waited->until;
  }
  require(stands, kFromState, "a stored deadline of {} has moved later",
          after.assignment.id.short_text());
}

void Witness::process_did(const NodeAgent& agent, const Process& process,
                          Machine::Happening happening) {
  if (restore_) return;
  AllocHistory& history = alloc(process.alloc());
  require(history.stored != nullptr, kFromState, "{} was ordered before the server had stored it",
          process.name);
  if (history.stored == nullptr) return;
  switch (happening) {
    case Machine::Happening::kStarted:
      judge_start(agent, process);
      judge_room(agent, process);
      judge_succession(agent, process);
      judge_attempts(process);
      judge_setup(agent, process);
      judge_scheduled_start(agent, process);
      judge_network(agent, process);
      require(!is_too_old(*process.order.node, process.group()), kOutcome,
              "{} runs on {}, which skips one of its keys", process.name, agent.name());
      pull_forward(history.first_start, stage_.now());
      break;
    case Machine::Happening::kSignalled: judge_signal(agent, process); break;
    case Machine::Happening::kKilled: judge_kill(agent, process); break;
    case Machine::Happening::kEnded: {
      const auto* exit = process.end ? std::get_if<node::RunExited>(&*process.end) : nullptr;
      // A process that a shutdown has signalled was asked to end, even if the machine powers off
      // first.
      if (process.signalled &&
          (exit != nullptr || node(agent.name()).warned_in == agent.config.boot))
        break;
      history.ended_unasked[process.task->name] = stage_.now();
      if (exit != nullptr && exit->exit_code == 0) history.finished.insert(process.task->name);
      break;
    }
  }
}

void Witness::judge_start(const NodeAgent& agent, const Process& process) {
  AllocHistory& history = alloc(process.alloc());
  const node::Alloc* stored = lookup(node(agent.name()).stored, process.alloc());
  require(stored != nullptr && stored->runs >= process.order.id.run, kFromState,
          "{} starts before its node has stored that", process.name);

  const model::Hook hook = process.task->hook();
  for (const Process* other : live_besides(agent, process)) {
    if (other->alloc() != process.alloc()) continue;
    require(other->task->name != process.task->name, kOneHolder, "{} runs twice", process.name);
    require(hook != model::Hook::kPoststop || other->task->hook() == hook, kOrder,
            "{} starts while {} runs", process.name, other->name);
  }
  for (const model::Task& task : process.group().tasks) {
    if (hook != model::Hook::kMain || task.hook() != model::Hook::kPrestart || task.is_sidecar())
      continue;
    require(history.finished.contains(task.name), kOrder, "{} starts before {} has finished",
            process.name, task.name);
    require(history.boots[task.name] == agent.config.boot, kOrder,
            "{} starts after a reboot without {}", process.name, task.name);
  }
  const std::string last_boot = std::exchange(history.boots[process.task->name], agent.config.boot);
  const bool follows_reboot = last_boot != agent.config.boot;
  // The machine may have gone off before the shutdown's signal was due.
  if (follows_reboot && node(agent.name()).warned_in == last_boot) return;

  const Instant* crashed = lookup(history.ended_unasked, process.task->name);
  if (crashed == nullptr || history.restart_asked ||
      (follows_reboot && hook == model::Hook::kPrestart) || agent.clock_was_set() ||
      may_restart_itself(process))
    return;
  // The policy that counts is the one at the crash, which an update may since have changed.
  const model::RestartPolicy& policy = process.task->restart_policy;
  const bool is_excused =
      policy.mode == "delay" || job(process.order.job->id).last_request > history.placed_at;
  require(is_excused || stage_.now() >= *crashed + policy.delay, kBrake,
          "{} restarts with no back-off", process.name);
}

void Witness::judge_room(const NodeAgent& agent, const Process& process) {
  const model::Assignment& mine = process.order.assignment;
  std::set<Uuid> counted{mine.id};
  model::Capacity held = peak_demand(process.group());
  for (const Process* other : live_besides(agent, process)) {
    const model::Assignment& theirs = other->order.assignment;
    if (!counted.insert(theirs.id).second) continue;
    held = held + peak_demand(other->group());
    const bool shares_port =
        std::ranges::find_first_of(mine.allotment.ports, theirs.allotment.ports, model::collide) !=
        mine.allotment.ports.end();
    require(!shares_port && std::ranges::count(mine.after, theirs.id) == 0, kExitReleases,
            "{} starts before {} has exited", process.name, other->name);
  }
  require(held.excess_over(agent.config.node.usable()).empty(), kExitReleases,
          "{} starts in room that is still held", process.name);
}

// Two allocations of a slot run at once only if the server has had to give one up.
void Witness::judge_succession(const NodeAgent& agent, const Process& process) {
  const AllocHistory& history = alloc(process.alloc());
  for (const auto& [name, elsewhere] : nodes_) {
    for (const Process* other : live_besides(elsewhere, process)) {
      const AllocHistory& theirs = alloc(other->alloc());
      if (&theirs == &history || theirs.stored->slot != history.stored->slot ||
          theirs.is_part_of_update || history.is_part_of_update)
        continue;
      require(&elsewhere != &agent &&
                  (theirs.lost_at || history.lost_at || theirs.has_yielded || history.has_yielded),
              kOneHolder, "{} starts on {} while it runs on {}", process.name, agent.name(), name);
    }
  }
  const bool has_just_returned = history.lost_at && history.lost_at < agent.started_at() &&
                                 stage_.now() < agent.started_at() + 10s;
  require(!has_just_returned || !does_the_work(*process.task), kOneHolder,
          "{} is lost, but its returning node starts it", process.name);
}

}  // namespace drover::sim
