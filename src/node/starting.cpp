#include "node/starting.h"

#include "node/lifecycle.h"

namespace drover::node {
namespace {

bool is_running(const Task& task) { return task.live() != nullptr && task.live()->started; }

}  // namespace

std::optional<Hold> hold_on(const Task& task, const Alloc& alloc, const model::Group& group,
                            Instant now) {
  using enum Hold::Kind;
  if (task.is_rendering) return Hold{kNotDue};
  if (const auto* backing_off = std::get_if<BackingOff>(&task.phase))
    return backing_off->until <= now ? std::nullopt : std::optional(Hold{kBackOff});
  const model::Hook hook = group.find_task(task.status.name)->hook();
  if (!task.waiting() || alloc.ending.has_value() != (hook == model::Hook::kPoststop))
    return Hold{kNotDue};
  if (!alloc.admitted) return Hold{kNoRoom};
  for (const Task& other : alloc.tasks) {
    const model::Task& spec = *group.find_task(other.status.name);
    // Tasks that restart together all stop before any starts.
    if (other.live() != nullptr && other.live()->restart_asked) return Hold{kOtherTask, &other};
    const bool is_earlier_init = group.pod && spec.lifecycle && &other < &task;
    if ((spec.hook() >= hook && !is_earlier_init) || other.dead()) continue;
    const bool must_finish = hook == model::Hook::kPoststop ||
                             (spec.hook() == model::Hook::kPrestart && !spec.is_sidecar());
    if (must_finish || !is_running(other)) return Hold{kOtherTask, &other};
  }
  return std::nullopt;
}

void Lifecycle::start_due_tasks() {
  if (context_.starts_held) return;
  for (Task& task : alloc_.tasks) {
    if (!hold_on(task, alloc_, group_, context_.now.steady)) start(task);
  }
}

void Lifecycle::start(Task& task) {
  if (task.status.restarts == 0) {
    task.interval_start = context_.now.steady;
    note(task, "Task Setup", "Building Task Directory", {{"message", "Building Task Directory"}});
  }
  pull_forward(alloc_.began, context_.now.steady);
  task.phase = Live{.run = ++alloc_.runs};
  task.renderings.resize(spec_of(task).templates.size());
  context_.effects.emplace_back(order_for(task));
}

StartRun Lifecycle::order_for(const Task& task) const {
  return {id_of(*task.live()),
          alloc_.assignment,
          context_.job,
          context_.node,
          task.status.name,
          task.status.started_at.has_value(),
          model::grace_for(spec_of(task).kill_timeout, context_.node->max_kill_timeout).length,
          task.renderings};
}

}  // namespace drover::node
