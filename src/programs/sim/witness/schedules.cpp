// Judges tasks that have a `schedule`.
#include "programs/sim/witness/arithmetic.h"
#include "programs/sim/witness/witness.h"

namespace drover::sim {

namespace {

// How long ago the agent's clock last showed the minute and hour with which `cron` begins.
Duration time_since(const std::string& cron, const NodeAgent& agent) {
  const Strings fields = split(cron, " ");
  const Duration of_day = (parse_integer<int>(fields[0]).value_or(0) * 1min) +
                          (parse_integer<int>(fields[1]).value_or(0) * 1h);
  return (agent.wall_time().time_since_epoch() - of_day) % 24h;
}

Duration time_since_end(const model::Task& task, const NodeAgent& agent) {
  return time_since(task.schedule->cron->end, agent);
}

}  // namespace

bool Witness::is_in_window(const NodeAgent& agent, const model::Task& task) {
  return !task.schedule ||
         time_since(task.schedule->cron->start, agent) < time_since_end(task, agent);
}

// A start that was ordered just inside the window may come just after it.
bool Witness::has_met_windows_end(const NodeAgent& agent, const Process& process) {
  return process.task->schedule && (agent.clock_was_set() || agent.was_held_up() ||
                                    time_since_end(*process.task, agent) <=
                                        agent.stage().now() - process.started_at + kSlack);
}

void Witness::judge_scheduled_start(const NodeAgent& agent, const Process& process) {
  require(is_in_window(agent, *process.task) || has_met_windows_end(agent, process),
          Guarantee::kOneStop, "{} starts outside its schedule", process.name);
}

void Witness::check_window(const NodeAgent& agent, const Process& process) {
  if (is_in_window(agent, *process.task) || agent.clock_was_set()) return;
  const Duration late =
      std::min(time_since_end(*process.task, agent), stage_.now() - agent.last_trouble());
  require(late <= stop_length(process.group(), *process.order.node) + kSlack, Guarantee::kOneStop,
          "{} on {} has outlived its schedule's window", process.name, agent.name());
}

}  // namespace drover::sim
