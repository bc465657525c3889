// What the start or the end of a run means for its task.

#include <algorithm>
#include <utility>

#include "base/check.h"
#include "base/overloaded.h"
#include "base/probe.h"
#include "core/node/lifecycle.h"
#include "model/sets/group_rules.h"

namespace drover::node {
namespace {

model::TaskEvent terminated(const RunExited& exit, const std::optional<Timetable>& stop,
                            Instant time) {
  std::string message = fmt::format("Exit Code: {}", exit.exit_code);
  if (exit.signal != 0) message += fmt::format(", Signal: {}", exit.signal);
  StringMap details{{"exit_code", std::to_string(exit.exit_code)},
                    {"signal", std::to_string(exit.signal)},
                    {"oom_killed", exit.out_of_memory ? "true" : "false"}};
  if (stop && exit.at >= stop->kill_at) details.emplace(model::kForceKilled, "true");
  if (exit.out_of_memory) {
    message += R"(, Exit Message: "OOM Killed")";
    details["exit_message"] = "OOM Killed";
  }
  return {"Terminated", time, std::move(message), std::move(details)};
}

// A start is dated when the agent hears of it, which can be after the exit.
void date_start_by(model::TaskStatus& status, Instant ended) {
  if (status.started_at <= ended) return;
  for (model::TaskEvent& event : status.events) {
    if (event.type == "Started" && event.time == status.started_at) event.time = ended;
  }
  status.started_at = ended;
}

}  // namespace

void Lifecycle::handle(int run, const RunEvent& event) {
  if (task_with(run) == nullptr) return;
  Task& task = *task_with(run);
  const bool is_adopted = std::exchange(task.is_being_adopted, false);
  const auto confirm_start = [&] {
    if (std::exchange(task.live()->started, true)) return;
    task.status.state = model::TaskState::kRunning;
    task.status.started_at = context_.now.wall;
    task.status.finished_at.reset();
    note(task, "Started", "Task started by client");
  };
  const auto lose = [&](const std::string& reason) {
    note(task, "Terminated", "Exit status unknown: " + reason,
         {{"exit_code", "-1"}, {"exit_message", reason}});
    run_ended(task, false, true);
  };
  match(
      event, [&](const StartProgress& progress) { note_progress(task, progress); },
      [&](const RunStarted& start) {
        confirm_start();
        if (start.told) restore_grace(task, *start.told);
        send_stop(task);
        // An adopted run's shim may never have received the time limit. A future limit is sent
        // again. If the limit has passed and the shim has not acted, the stop begins now, with its
        // whole grace.
        if (const Live& live = *task.live();
            is_adopted && live.limit && !live.stop &&
            (live.limit->signal_at > context_.now.steady ||
             (start.told && start.told->kill_at == Instant::max())))
          task.live()->limit.reset();
      },
      [&](const StartFailed& failure) {
        note(task, failure.event, failure.reason);
        run_ended(task, false, failure.may_pass);
      },
      [&](const RunExited& exit) {
        confirm_start();
        const Instant ended = context_.now.wall_at(exit.at);
        date_start_by(task.status, ended);
        note_stop_by_limit(task, exit);
        announce_signal(task, exit.at);
        note(task, terminated(exit, task.live()->stop, ended));
        // outcome: a stop can go ahead without the store, and be forgotten in a crash. Then the
        // task has neither finished nor failed.
        const bool was_forgotten = exit.was_stopped && !task.live()->stop;
        probe<"a task has exited at a stop that its agent never stored">(was_forgotten);
        if (was_forgotten) task.live()->restart_asked = true;
        run_ended(task, exit.exit_code == 0, true);
        if (task.dead()) task.status.finished_at = ended;
      },
      [&](const RunLost& loss) { lose(loss.reason); },
      [&](const NeverLaunched&) {
        if (task.live()->started) {
          lose("the shim's record is gone");
          return;
        }
        if (task.live()->start_called_off) {
          run_ended(task, false, true);
          return;
        }
        probe<"an agent crashed between storing a start and making it">();
        context_.effects.emplace_back(ReleaseRun{id_of(*task.live())});
        task.phase = Waiting{};
      });
}

// A progress event replaces the previous one, so that a long pull pushes no history out.
void Lifecycle::note_progress(Task& task, const StartProgress& progress) const {
  std::vector<model::TaskEvent>& events = task.status.events;
  const auto subject = [](std::string_view message) {
    return message.substr(0, message.find(": "));
  };
  if (progress.event == kDriverWarning) {
    // A warning that comes at every start must not push the exits out of the history.
    std::erase_if(events,
                  [&](const model::TaskEvent& event) { return event.message == progress.message; });
    note(task, progress.event, progress.message, {{"message", progress.message}});
    return;
  }
  if (events.back().type == progress.event && contains(events.back().message, ": ") &&
      subject(events.back().message) == subject(progress.message))
    events.pop_back();
  task.live()->awaits = progress.message;
  note(task, progress.event, progress.message, {{"message", progress.message}});
}

void Lifecycle::run_ended(Task& task, bool succeeded, bool may_pass) {
  CHECK(task.live() != nullptr);
  const Live live = *task.live();
  context_.effects.emplace_back(ReleaseRun{id_of(live)});
  const model::Task& spec = spec_of(task);
  // A sidecar that crashes while its main tasks are still stopping is needed, and comes back.
  const bool told_to_end = live.is_stopped_by_limit ||
                           (alloc_.ending && live.stop &&
                            (live.stop_begun || live.start_called_off || !spec.is_sidecar()));
  const bool runs_once = !spec.is_sidecar() && (context_.job->is_batch() || spec.lifecycle);
  probe<"a sidecar crashes while its main tasks are stopping">(alloc_.ending && !told_to_end &&
                                                               spec.is_sidecar());
  if (told_to_end) {
    if (live.signal_announced) note(task, "Killed", "Task successfully killed");
    if (live.start_called_off && !live.started) note(task, "Killed", "Its start was called off");
    bury(task);
  } else if (live.restart_asked && task.status.is_paused) {
    task.status.state = model::TaskState::kPending;
    task.phase = Waiting{};
  } else if (live.restart_asked && !live.is_unhealthy) {
    restart_after(task, 0s, "Restart requested");
    task.phase = Waiting{};
  } else if (succeeded && runs_once && !live.is_unhealthy) {
    bury(task);
  } else if (may_pass || live.is_unhealthy) {
    apply_restart_policy(task);
  } else {
    give_up(task, "Error was unrecoverable");
  }
}

void Lifecycle::apply_restart_policy(Task& task) {
  const model::RestartPolicy& policy = spec_of(task).restart_policy;
  const Instant now = context_.now.steady;
  if (model::rules_of(group_).backs_off_for_ever && policy.attempts > 0) {
    restart_container(task);
    return;
  }
  if (now >= task.interval_start + policy.interval) {
    task.interval_start = now;
    task.attempts = 0;
  }
  if (++task.attempts <= policy.attempts) {
    const Duration jitter(context_.random.below(policy.delay.count() / 4));
    restart_after(task, policy.delay + jitter, "Restart within policy");
  } else if (policy.mode == "delay") {
    restart_after(task, task.interval_start + policy.interval - now,
                  "Exceeded allowed attempts, applying a delay");
  } else if (policy.attempts == 0) {
    give_up(task, "Policy allows no restarts");
  } else {
    give_up(task, fmt::format("Exceeded allowed attempts {} in interval {} and mode is \"fail\"",
                              policy.attempts, format_duration(policy.interval)));
  }
}

// Kubernetes' back-off, which has no end: the server counts the crashes, and ends the job.
void Lifecycle::restart_container(Task& task) {
  constexpr Duration kLongest = 5min;
  constexpr int kMostDoublings = 5;
  const model::RestartPolicy& policy = spec_of(task).restart_policy;
  const Instant now = context_.now.steady;
  // A long run resets the back-off.
  if (now >= task.interval_start + policy.interval) task.attempts = 0;
  const Duration delay =
      std::min(policy.delay * (1U << std::min(task.attempts++, kMostDoublings)), kLongest);
  task.interval_start = now + delay;
  if (model::rules_of(group_).counts_crashes) ++task.status.crashes;
  restart_after(task, delay, "Restart within policy");
}

void Lifecycle::restart_after(Task& task, Duration delay, const std::string& reason) const {
  task.phase = BackingOff{context_.now.steady + delay};
  task.status.state = model::TaskState::kPending;
  task.status.last_restart = context_.now.wall;
  ++task.status.restarts;
  note(
      task, "Restarting",
      "Task restarting in " + format_duration(std::chrono::round<std::chrono::milliseconds>(delay)),
      {{"restart_reason", reason}, {"start_delay", std::to_string(delay.count())}});
}

void Lifecycle::give_up(Task& task, const std::string& reason) const {
  note(task, "Not Restarting", reason, {{"restart_reason", reason}, {"fails_task", "true"}});
  task.status.failed = true;
  bury(task);
}

}  // namespace drover::node
