// max_run_duration, which each shim is told in advance so that it holds while the agent is dead.
#include "base/probe.h"
#include "core/node/lifecycle.h"

namespace drover::node {

using model::Stage;

std::optional<Instant> Lifecycle::time_limit() const {
  if (!alloc_.began || !group_.max_run_duration) return std::nullopt;
  return *alloc_.began + *group_.max_run_duration;
}

// outcome: a run whose fate is not yet known may have finished in time.
std::optional<Instant> Lifecycle::time_out_at() const {
  if (alloc_.ending || std::ranges::any_of(alloc_.tasks, &Task::is_being_adopted))
    return std::nullopt;
  return time_limit();
}

// order: with no agent to see the exits, each stage waits as long as those before it could take.
Timetable Lifecycle::timetable_at(Instant limit, const model::Task& spec) const {
  const Duration node_max = context_.node->max_kill_timeout;
  Instant signal_at = limit + group_.shutdown_delay.value_or(0s) + spec.shutdown_delay;
  for (const Stage stage : {Stage::kLeader, Stage::kMain}) {
    const auto length = model::longest_stage(group_, stage, node_max, model::Urgency::kGraceful);
    if (length && stage < model::stage_of(spec)) signal_at += *length + kStageMargin;
  }
  const model::Grace grace = model::grace_for(spec.kill_timeout, node_max);
  return {signal_at, signal_at + grace.length, grace.set_by};
}

// An update in place may move the limit either way, or lift it.
void Lifecycle::send_limit(Task& task) const {
  Live* live = task.live();
  if (live == nullptr || live->stop || alloc_.ending || task.is_being_adopted) return;
  const std::optional<Instant> limit = time_limit();
  if (limit && *limit <= context_.now.steady) return;
  const auto timetable = limit ? std::optional(timetable_at(*limit, spec_of(task))) : std::nullopt;
  if (std::exchange(live->limit, timetable) != timetable)
    context_.effects.emplace_back(LimitRun{id_of(*live), stop_signal_of(task), timetable});
}

void Lifecycle::time_out() {
  probe<"max_run_duration runs out">();
  begin_ending(
      model::Outcome::kFailed, "Max Run Duration Exceeded",
      "The allocation exceeded its max_run_duration" +
          (group_.max_run_duration ? " of " + format_duration(*group_.max_run_duration) : ""));
  alloc_.ending->timed_out = true;
  for (Task& task : alloc_.tasks) {
    Live* live = task.live();
    if (live == nullptr || live->stop || !live->limit ||
        live->limit->signal_at > context_.now.steady || !live->started ||
        task.status.started_at > context_.now.wall_at(live->limit->signal_at))
      continue;
    live->stop = live->limit;  // The shim has already begun this stop.
    send_stop(task);
  }
}

void Lifecycle::note_stop_by_limit(Task& task, const RunExited& exit) {
  Live& live = *task.live();
  if (!exit.was_stopped || !live.limit || exit.at < live.limit->signal_at ||
      (live.stop && live.stop->signal_at <= live.limit->signal_at))
    return;
  probe<"a shim keeps max_run_duration by itself">();
  live.stop = live.limit;
  live.is_stopped_by_limit = true;
  // The main tasks may have finished in time, and left only this sidecar to be stopped.
  if (!alloc_.ending && model::stage_of(spec_of(task)) < Stage::kSidecar) time_out();
}

}  // namespace drover::node
