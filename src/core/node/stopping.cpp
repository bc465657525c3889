// one-stop and order: every stop, for whatever reason, gets its timetable here.

#include <algorithm>
#include <csignal>
#include <set>
#include <utility>

#include "base/check.h"
#include "base/probe.h"
#include "core/node/lifecycle.h"
#include "formats/drivers/registry.h"
#include "model/sets/group_rules.h"
#include "model/signals.h"
#include "model/validate.h"

namespace drover::node {
namespace {

using model::Stage;
using model::Urgency;

}  // namespace

void Lifecycle::stop(Urgency urgency, std::optional<Duration> within) {
  if (alloc_.outcome) return;
  if (!alloc_.ending) alloc_.ending = {model::Outcome::kInterrupted, urgency, context_.now.steady};
  alloc_.ending->urgency = std::max(alloc_.ending->urgency, urgency);
  if (!within) return;
  const Duration left = std::clamp(*within, Duration{}, model::kLongestWait);
  const Instant deadline = context_.now.steady + left;
  pull_forward(alloc_.ending->deadline, deadline);
  if (const Duration share = model::poststop_share(group_, context_.node->max_kill_timeout, left);
      share > 0s)
    pull_forward(alloc_.ending->poststop_from, deadline - share);
}

void Lifecycle::leave_machine(const std::string& cause, Duration within) {
  if (!alloc_.ending) begin_ending(model::Outcome::kInterrupted, "Node Terminating", cause);
  stop(Urgency::kGraceful, within);
}

void Lifecycle::pause(const std::string& cause) {
  probe<"a shutdown pauses work">();
  for (Task& task : alloc_.tasks) {
    if (task.live() != nullptr && !task.live()->restart_asked) ask_restart(task, cause);
  }
}

std::optional<Instant> Lifecycle::disconnect_limit() const {
  if (alloc_.ending || !context_.alone_since) return std::nullopt;
  const std::optional<Duration> allowed = group_.disconnect_policy().stop_on_client_after;
  return allowed ? std::optional(*context_.alone_since + *allowed) : std::nullopt;
}

void Lifecycle::notice_end() {
  if (alloc_.ending) return;
  const auto failed =
      std::ranges::find_if(alloc_.tasks, [](const Task& task) { return task.status.failed; });
  const auto all_dead = [&](Stage stage) {
    return std::ranges::all_of(alloc_.tasks, [&](const Task& task) {
      return task.dead() || model::stage_of(spec_of(task)) != stage;
    });
  };
  const bool leader_dead = std::ranges::any_of(
      alloc_.tasks, [&](const Task& task) { return task.dead() && spec_of(task).leader; });
  // As in Kubernetes, a pod's containers run on when one of them has failed.
  const bool has_failed = failed != alloc_.tasks.end();
  if (has_failed && (!model::rules_of(group_).outlasts_failed_task || spec_of(*failed).lifecycle ||
                     all_dead(Stage::kMain))) {
    begin_ending(model::Outcome::kFailed, "Sibling Task Failed",
                 fmt::format("Task's sibling {} failed", quote(failed->status.name)));
  } else if (leader_dead) {
    begin_ending(model::Outcome::kSucceeded, "Leader Task Dead", "Leader Task in Group dead");
  } else if (all_dead(Stage::kLeader) && all_dead(Stage::kMain)) {
    begin_ending(model::Outcome::kSucceeded, "Main Tasks Dead", "Main tasks in the group died");
  } else if (const auto limit = time_out_at(); limit && *limit <= context_.now.steady) {
    time_out();
  } else if (const auto alone = disconnect_limit(); alone && *alone <= context_.now.steady) {
    probe<"a node stops work because it has no server">();
    begin_ending(model::Outcome::kInterrupted, "Disconnected",
                 "No server has been in reach for stop_on_client_after");
  }
}

void Lifecycle::begin_ending(model::Outcome outcome, const std::string& event,
                             const std::string& message) {
  CHECK(!alloc_.ending);
  alloc_.ending = {outcome, Urgency::kGraceful, context_.now.steady};
  for (Task& task : alloc_.tasks) {
    if (!task.dead() && !task.status.failed && model::stage_of(spec_of(task)) != Stage::kPoststop)
      note(task, event, message);
  }
}

// Tasks with no process end at once, unless they still have a part to play.
void Lifecycle::cancel_idle_tasks() {
  const bool hurried = alloc_.ending.has_value() &&
                       (alloc_.ending->urgency == Urgency::kNow ||
                        alloc_.ending->deadline.value_or(Instant::max()) <= context_.now.steady);
  const bool main_is_live = std::ranges::any_of(alloc_.tasks, [&](const Task& task) {
    return task.live() != nullptr && model::stage_of(spec_of(task)) < Stage::kSidecar;
  });
  // way-out: where nothing has run, no poststop task waits for a plugin that may hang.
  const bool awaits_plugin = group_.network().mode.starts_with(model::kCniPrefix) &&
                             !alloc_.has_run() && alloc_.awaited_stage(group_) != nullptr;
  for (Task& task : alloc_.tasks) {
    if (task.dead() || task.live() != nullptr) continue;
    const Stage stage = model::stage_of(spec_of(task));
    const bool needed = (stage == Stage::kPoststop && alloc_.admitted && !awaits_plugin) ||
                        (stage == Stage::kSidecar && main_is_live && !task.waiting());
    if (needed && !hurried) continue;
    note(task, "Killed", "Task was not running, and will not be started");
    bury(task);
  }
}

// Under a deadline, poststop keeps its share, and each later stage that has a live task its margin.
std::optional<Instant> Lifecycle::latest_kill(Stage stage) const {
  if (!alloc_.ending || !alloc_.ending->deadline) return std::nullopt;
  std::set<Stage> later;
  for (const Task& task : alloc_.tasks) {
    if (task.live() != nullptr && model::stage_of(spec_of(task)) > stage)
      later.insert(model::stage_of(spec_of(task)));
  }
  const Instant deadline = *alloc_.ending->deadline;
  const Instant end =
      stage == Stage::kPoststop ? deadline : alloc_.ending->poststop_from.value_or(deadline);
  return end - (std::ssize(later) * kStageMargin);
}

// Gives each live task the latest timetable that its stage allows. As exits come in, this runs
// again and pulls the later stages forward.
void Lifecycle::schedule_stops(Instant earliest, Urgency urgency, bool restarts_only) {
  Window window{std::max(earliest, context_.now.steady), context_.now.steady};
  bool is_first = true;
  for (const Stage stage : {Stage::kLeader, Stage::kMain, Stage::kSidecar, Stage::kPoststop}) {
    if (!restarts_only) window.cap = latest_kill(stage);
    if (stage == Stage::kPoststop && urgency != Urgency::kNow) {
      if (!window.cap) return;
      // Poststop tasks run for as long as they can.
      window.opens = std::max(window.opens, *window.cap);
    }
    std::optional<Instant> last_kill;
    for (Task& task : alloc_.tasks) {
      Live* live = task.live();
      if (live == nullptr || model::stage_of(spec_of(task)) != stage) continue;
      if (restarts_only && !live->restart_asked) continue;
      const Timetable timetable = tighten(task, window, urgency);
      last_kill = std::max(last_kill.value_or(timetable.kill_at), timetable.kill_at);
      if (is_first && !std::exchange(live->stop_begun, true))
        announce_delay(task, timetable, urgency);
    }
    if (!last_kill) continue;
    window.floor = std::max(window.floor, *last_kill + kStageMargin);
    window.opens = std::max(window.opens, window.floor);
    is_first = false;
  }
}

void Lifecycle::announce_delay(Task& task, const Timetable& timetable, Urgency urgency) const {
  const bool is_downloading = !task.live()->started && !task.live()->awaits.empty();
  if (spec_of(task).hook() == model::Hook::kPoststop || is_downloading) return;
  if (timetable.signal_at > context_.now.steady) {
    note(task, "Waiting for shutdown delay",
         fmt::format("Waiting for shutdown_delay of {} before killing the task.",
                     format_duration(timetable.signal_at - context_.now.steady)));
  } else if (urgency != Urgency::kGraceful && spec_of(task).shutdown_delay > 0s) {
    note(task, "Skipping shutdown delay", "Skipping shutdown_delay before killing the task.");
  }
}

Timetable Lifecycle::tighten(Task& task, const Window& window, Urgency urgency) {
  CHECK(task.live() != nullptr && window.floor <= window.opens);
  const model::Task& spec = spec_of(task);
  const model::Grace grace =
      model::grace_for(spec.kill_timeout, context_.node->max_kill_timeout, urgency);
  const Instant signal_at =
      window.opens + (urgency == Urgency::kGraceful ? spec.shutdown_delay : 0s);
  Timetable timetable{signal_at, signal_at + grace.length, grace.set_by};
  // The shutdown delay is cut before the grace period is.
  if (window.cap && timetable.kill_at > *window.cap) {
    timetable.kill_at = std::max(*window.cap, window.floor);
    timetable.signal_at = std::max(timetable.kill_at - grace.length, window.floor);
    // A poststop task is signalled only if it overruns, so at least half of its time is for its
    // work.
    if (spec.hook() == model::Hook::kPoststop && urgency != Urgency::kNow)
      timetable.signal_at =
          std::max(timetable.signal_at, window.floor + ((timetable.kill_at - window.floor) / 2));
    if (timetable.kill_at - timetable.signal_at < grace.length)
      timetable.set_by = model::Limit::kDeadline;
  }
  Live& live = *task.live();
  if (live.stop) {
    if (timetable.kill_at > live.stop->kill_at ||
        (timetable.kill_at == live.stop->kill_at && timetable.signal_at >= live.stop->signal_at))
      return *live.stop;
    timetable.signal_at = std::min(timetable.signal_at, live.stop->signal_at);
    probe<"a timetable moves earlier after its signal">(live.signal_announced);
    // A node and its server may each set one deadline, a moment apart.
    if (timetable.set_by != live.stop->set_by || live.stop->kill_at - timetable.kill_at >= 1s)
      live.signal_announced = false;
  }
  probe<"a drain's deadline cuts a grace">(timetable.set_by == model::Limit::kDeadline);
  CHECK(!live.stop ||
        (timetable.signal_at <= live.stop->signal_at && timetable.kill_at <= live.stop->kill_at));
  live.stop = timetable;
  send_stop(task);
  return timetable;
}

// A task that has served nobody yet needs no shutdown_delay. But poststop keeps all its time.
std::optional<Instant> Lifecycle::call_off_at(const Task& task) const {
  const Live* live = task.live();
  if (live == nullptr || live->started || !live->stop || live->start_called_off)
    return std::nullopt;
  const bool is_needless = live->stop_begun && spec_of(task).hook() != model::Hook::kPoststop;
  return is_needless ? context_.now.steady : live->stop->signal_at;
}

// way-out: no stop waits for a download or a pull.
void Lifecycle::call_off_start(Task& task) const {
  if (call_off_at(task).value_or(Instant::max()) > context_.now.steady) return;
  probe<"a stop calls off a download">(!task.live()->awaits.empty());
  task.live()->start_called_off = true;
  context_.effects.emplace_back(CallOffStart{id_of(*task.live())});
  send_stop(task);  // If it is too late, its shim has the timetable whatever becomes of the agent.
}

void Lifecycle::send_stop(const Task& task) const {
  const Live& live = *task.live();
  if (!live.stop || (!live.started && !live.start_called_off)) return;  // The stop is sent later.
  context_.effects.emplace_back(StopRun{id_of(live), stop_signal_of(task), *live.stop});
}

int Lifecycle::stop_signal_of(const Task& task) const {
  const model::Task& spec = spec_of(task);
  return model::signal_number(spec.kill_signal)
      .value_or(formats::traits_of(spec).runs_containers() ? 0 : SIGINT);
}

// An agent may have died after it stored a timetable and before the shim had it. The grace then
// runs from the real signal, and only a drain's deadline cuts it. The stages are adopted in order.
void Lifecycle::restore_grace(Task& task, const RunStarted::Told& told) {
  Live& live = *task.live();
  if (!live.stop || live.stop->set_by == model::Limit::kNow || told.kill_at <= live.stop->kill_at)
    return;
  const Stage stage = model::stage_of(spec_of(task));
  Instant signal_at = context_.now.steady;
  for (const Task& other : alloc_.tasks) {
    if (other.live() != nullptr && other.live()->stop && model::stage_of(spec_of(other)) < stage)
      signal_at = std::max(signal_at, other.live()->stop->kill_at + kStageMargin);
  }
  signal_at = std::min(signal_at, told.signalled_at);
  if (signal_at <= live.stop->signal_at) return;
  probe<"a stop that its shim was never told keeps its grace">();
  const Instant whole =
      std::min(signal_at + (live.stop->kill_at - live.stop->signal_at), told.kill_at);
  const Instant kill_at = std::clamp(latest_kill(stage).value_or(whole), live.stop->kill_at, whole);
  live.stop = {std::min(signal_at, kill_at), kill_at,
               kill_at < whole ? model::Limit::kDeadline : live.stop->set_by};
  live.signal_announced = false;
}

// The shim sends the signal on its own clock. This only tells the operator that it was due.
void Lifecycle::announce_signal(Task& task, Instant by) const {
  Live* live = task.live();
  if (live == nullptr || !live->started || !live->stop || live->stop->signal_at > by ||
      task.is_being_adopted)
    return;
  if (std::exchange(live->signal_announced, true)) return;
  live->stop_begun = true;
  const Timetable& stop = *live->stop;
  const Instant when = stop.set_by == model::Limit::kNow ? stop.kill_at : stop.signal_at;
  const std::string grace =
      format_duration(std::chrono::round<std::chrono::milliseconds>(stop.kill_at - when));
  note(task, {"Killing",
              context_.now.wall_at(when),
              fmt::format("Sent interrupt. Waiting {} before force killing", grace),
              {{"kill_timeout", grace}, {"limited_by", std::string(name_of(stop.set_by))}}});
}

}  // namespace drover::node
