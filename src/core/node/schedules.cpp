// When a task's `schedule` lets it run.
#include "base/probe.h"
#include "core/node/lifecycle.h"

namespace drover::node {

std::optional<model::WindowState> Lifecycle::window_of(const Task& task) const {
  const std::optional<model::Schedule>& schedule = spec_of(task).schedule;
  if (!schedule || !schedule->cron || task.dead() || alloc_.ending) return std::nullopt;
  // A node that lacks the time zone cannot tell when to stop, and so never starts.
  return model::state_of(*schedule->cron, context_.now.wall).value_or(model::WindowState{});
}

// one-stop: the end of a window stops a task as a restart does, and only the next start waits.
void Lifecycle::follow_schedule(Task& task) {
  const std::optional<model::WindowState> window = window_of(task);
  task.schedule_due.reset();
  if (!window) return;
  // Windows follow the wall clock, which may be set at any time.
  const Duration left = window->until ? *window->until - context_.now.wall : Duration::max();
  task.schedule_due = context_.now.steady + std::min<Duration>(left, 1min);
  if (std::exchange(task.status.is_paused, !window->is_open) != task.status.is_paused)
    note(task, window->is_open ? "Running" : "Pausing",
         window->is_open ? "Its schedule's window has begun" : "It is outside its schedule");
  if (Live* live = task.live(); live != nullptr && !window->is_open) {
    probe<"a schedule stops its task">(!live->restart_asked);
    live->restart_asked = true;
  }
}

}  // namespace drover::node
