// Start order: prestart, main, poststart, and poststop after all else has ended.

#include <algorithm>

#include "node/lifecycle.h"

namespace drover::node {
namespace {

bool is_running(const Task& task) { return task.live() != nullptr && task.live()->started; }

}  // namespace

bool Lifecycle::may_start(const Task& task) const {
  if (const auto* backing_off = std::get_if<BackingOff>(&task.phase)) {
    return backing_off->until <= context_.now.steady;
  }
  if (!task.waiting() || !alloc_.admitted) return false;
  const model::Hook hook = spec_of(task).hook();
  if (alloc_.ending.has_value() != (hook == model::Hook::kPoststop)) return false;
  return std::ranges::all_of(alloc_.tasks, [&](const Task& other) {
    const model::Task& spec = spec_of(other);
    // Tasks that restart together all stop before any starts.
    if (other.live() != nullptr && other.live()->restart_asked) return false;
    if (spec.hook() >= hook || other.dead()) return true;
    const bool must_finish = hook == model::Hook::kPoststop ||
                             (spec.hook() == model::Hook::kPrestart && !spec.is_sidecar());
    return !must_finish && is_running(other);
  });
}

void Lifecycle::start_due_tasks() {
  for (Task& task : alloc_.tasks) {
    if (may_start(task)) start(task);
  }
}

void Lifecycle::start(Task& task) {
  if (task.status.restarts == 0) {
    task.interval_start = context_.now.steady;
    note(task, "Task Setup", "Building Task Directory", {{"message", "Building Task Directory"}});
  }
  const Live& live = task.phase.emplace<Live>(Live{.run = ++alloc_.runs});
  const model::Grace grace =
      model::grace_for(spec_of(task).kill_timeout, context_.max_kill_timeout);
  context_.effects.emplace_back(StartRun{id_of(live), alloc_.assignment, context_.job,
                                         task.status.name, task.status.started_at.has_value(),
                                         grace.length});
}

}  // namespace drover::node
