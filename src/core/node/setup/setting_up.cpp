// When an allocation's stages are made and undone.
#include "base/check.h"
#include "base/probe.h"
#include "core/node/lifecycle.h"
#include "core/node/starting.h"

namespace drover::node {

std::vector<Task*> Lifecycle::tasks_awaiting_setup() const {
  std::vector<Task*> tasks;
  for (Task& task : alloc_.tasks) {
    const std::optional<StartWait> hold = start_wait_of(task, alloc_, group_, context_.now.steady);
    if (hold && hold->kind == StartWait::Kind::kSetup) tasks.push_back(&task);
  }
  return tasks;
}

// way-out: a stage is made only while some task waits for it, so no stop waits for one.
void Lifecycle::advance_setup(bool is_awaited) {
  Setup& setup = alloc_.setup;
  if (setup.is_under_way) {
    if (is_awaited || std::exchange(setup.is_called_off, true)) return;
    probe<"a stop calls off a stage of the set-up">();
    context_.effects.emplace_back(CallOffSetUp{alloc_.assignment.id});
  } else if (is_awaited && !context_.starts_held) {
    setup.is_under_way = true;
    pull_forward(alloc_.began, context_.now.steady);  // way-out: max_run_duration covers it.
    const SetupStage stage = alloc_.awaited_stage(group_)->stage;
    context_.effects.emplace_back(SetUp{alloc_.assignment, context_.job, context_.node,
                                        setup.record({alloc_.assignment, group_}, stage)});
  }
}

void Lifecycle::handle(const SetupEvent& event) {
  Setup& setup = alloc_.setup;
  CHECK(setup.is_under_way);
  if (const auto* progress = std::get_if<StartProgress>(&event)) {
    setup.progress = progress->message;
    for (Task* task : tasks_awaiting_setup())
      note(*task, progress->event, progress->message, {{"message", progress->message}});
    return;
  }
  setup.is_under_way = false;
  setup.progress.clear();
  const bool was_called_off = std::exchange(setup.is_called_off, false);
  if (const auto* made = std::get_if<StageMade>(&event)) {
    setup.note_made(made->stage);
    if (!made->addresses.empty()) alloc_.addresses = made->addresses;
  }
  const auto* failure = std::get_if<StartFailed>(&event);
  if (failure == nullptr || was_called_off) return;
  // brake: a failed stage counts as a failed start of each waiting task, and is retried with the
  // next start.
  for (Task* task : tasks_awaiting_setup()) {
    note(*task, failure->event, failure->reason);
    if (failure->may_pass) {
      apply_restart_policy(*task);
    } else {
      give_up(*task, "Error was unrecoverable");
    }
  }
}

void Lifecycle::tear_down(StageTraits::Undoing by) const {
  context_.effects.emplace_back(TearDown{alloc_.assignment.id, alloc_.setup.to_undo(by)});
}

}  // namespace drover::node
