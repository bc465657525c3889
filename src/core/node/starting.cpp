#include "core/node/starting.h"

#include "base/check.h"
#include "base/probe.h"
#include "core/node/credentials/deliveries.h"
#include "core/node/lifecycle.h"
#include "model/sets/group_rules.h"

namespace drover::node {
namespace {

bool is_running(const Task& task) { return task.live() != nullptr && task.live()->started; }

std::optional<StartWait> hold_for_setup(const Alloc& alloc, const model::Group& group) {
  const bool waits = alloc.setup.is_under_way || alloc.awaited_stage(group) != nullptr;
  return waits ? std::optional(StartWait{StartWait::Kind::kSetup}) : std::nullopt;
}

}  // namespace

std::optional<StartWait> start_wait_of(const Task& task, const Alloc& alloc,
                                       const model::Group& group, Instant now) {
  using enum StartWait::Kind;
  if (task.is_rendering) return StartWait{kNotDue};
  if (task.status.is_paused && task.live() == nullptr && !task.dead()) return StartWait{kSchedule};
  const model::Hook hook = group.find_task(task.status.name)->hook();
  if (const auto* backing_off = std::get_if<BackingOff>(&task.phase)) {
    if (backing_off->until > now) return StartWait{kBackOff};
    if (!task.follows_reboot) return hold_for_setup(alloc, group);
  } else if (!task.waiting() || alloc.ending.has_value() != (hook == model::Hook::kPoststop)) {
    return StartWait{kNotDue};
  }
  if (!alloc.admitted) return StartWait{kNoRoom};
  for (const Task& other : alloc.tasks) {
    const model::Task& spec = *group.find_task(other.status.name);
    // Tasks that restart together all stop before any starts.
    if (other.live() != nullptr && other.live()->restart_asked)
      return StartWait{kOtherTask, &other};
    const bool is_earlier_init =
        model::rules_of(group).prestarts_in_order && spec.lifecycle && &other < &task;
    if ((spec.hook() >= hook && !is_earlier_init) || other.dead()) continue;
    const bool must_finish = hook == model::Hook::kPoststop ||
                             (spec.hook() == model::Hook::kPrestart && !spec.is_sidecar());
    if (must_finish || !is_running(other)) return StartWait{kOtherTask, &other};
  }
  return hold_for_setup(alloc, group);
}

// order: a reboot has undone whatever the prestart tasks left in memory, so they run again. That
// waits for the end of every older run, since one of those may fail the allocation.
void Lifecycle::repeat_prestart() {
  if (alloc_.boot.empty()) alloc_.boot = context_.boot;
  if (alloc_.boot == context_.boot || std::ranges::any_of(alloc_.tasks, &Task::is_being_adopted))
    return;
  alloc_.boot = context_.boot;
  alloc_.setup.note_reboot();
  if (alloc_.ending) return;
  // As at a first start, it does not begin before the sidecars that it may use.
  Instant from = context_.now.steady;
  for (const Task& task : alloc_.tasks) {
    const auto* backing_off = std::get_if<BackingOff>(&task.phase);
    if (backing_off != nullptr && spec_of(task).hook() == model::Hook::kPrestart &&
        spec_of(task).is_sidecar() && !model::rules_of(group_).prestarts_in_order)
      from = std::max(from, backing_off->until);
  }
  for (Task& task : alloc_.tasks) {
    task.follows_reboot = true;
    if (!task.dead() || task.status.failed || spec_of(task).hook() != model::Hook::kPrestart)
      continue;
    probe<"a prestart task runs again after a reboot">();
    restart_after(task, from - context_.now.steady, "The machine has restarted");
    if (from == context_.now.steady) task.phase = Waiting{};
  }
}

void Lifecycle::start_due_tasks() {
  bool awaits_setup = false;
  for (Task& task : alloc_.tasks) {
    if (alloc_.boot != context_.boot) break;
    const std::optional<StartWait> hold = start_wait_of(task, alloc_, group_, context_.now.steady);
    if (!hold && !context_.starts_held) start(task);
    awaits_setup = awaits_setup || (hold && hold->kind == StartWait::Kind::kSetup);
  }
  advance_setup(awaits_setup);
}

void Lifecycle::start(Task& task) {
  CHECK(alloc_.admitted && task.live() == nullptr && !task.dead());
  if (task.status.restarts == 0) {
    task.interval_start = context_.now.steady;
    note(task, "Task Setup", "Building Task Directory", {{"message", "Building Task Directory"}});
  }
  pull_forward(alloc_.began, context_.now.steady);
  task.phase = Live{.run = ++alloc_.runs};
  task.follows_reboot = false;
  task.driver_addresses.reset();
  task.renderings.resize(count_renderings(spec_of(task)));
  StartRun order = order_for(task);
  order.stages = alloc_.setup.record({alloc_.assignment, group_});
  context_.effects.emplace_back(std::move(order));
}

StartRun Lifecycle::order_for(const Task& task) const {
  return {id_of(*task.live()),
          alloc_.assignment,
          context_.job,
          context_.node,
          task.status.name,
          task.status.started_at.has_value(),
          model::grace_for(spec_of(task).kill_timeout, context_.node->max_kill_timeout).length,
          task.renderings,
          {},
          alloc_.addresses,
          context_.keeper.vault_namespace_of(spec_of(task))};
}

}  // namespace drover::node
