#include "core/node/lifecycle.h"

#include <algorithm>

#include "base/check.h"
#include "base/ordering.h"
#include "base/probe.h"
#include "model/signals.h"

namespace drover::node {

Lifecycle::Lifecycle(Alloc& alloc, Context context)
    : alloc_(alloc),
      context_(std::move(context)),
      group_(*context_.job->find_group(alloc.assignment.group)) {}

const model::Task& Lifecycle::spec_of(const Task& task) const {
  const model::Task* spec = group_.find_task(task.status.name);
  CHECK(spec != nullptr);
  return *spec;
}

void Lifecycle::note(Task& task, model::TaskEvent event) {
  event.message = abbreviate(std::move(event.message), model::kMaxReportedText);
  for (auto& [name, detail] : event.details)
    detail = abbreviate(std::move(detail), model::kMaxReportedText);
  keep_latest(task.status.events, kEventsKept, std::move(event));
}

void Lifecycle::note(Task& task, std::string type, std::string message, StringMap details) const {
  note(task, {std::move(type), context_.now.wall, std::move(message), std::move(details)});
}

void Lifecycle::bury(Task& task) const {
  task.phase = Dead{};
  task.status.state = model::TaskState::kDead;
  task.status.finished_at = context_.now.wall;
}

void Lifecycle::receive() {
  CHECK(alloc_.tasks.empty());
  alloc_.addresses = alloc_.assignment.allotment.addresses;
  for (const model::Task& spec : group_.tasks) {
    Task& task = alloc_.tasks.emplace_back(Task{.status = {.name = spec.name}});
    note(task, "Received", "Task received by client");
  }
}

void Lifecycle::wait_for(std::string_view what) {
  for (Task& task : alloc_.tasks) note(task, "Waiting", std::string(what));
}

void Lifecycle::recover() {
  for (const model::Stage stage : {model::Stage::kLeader, model::Stage::kMain,
                                   model::Stage::kSidecar, model::Stage::kPoststop}) {
    for (const Task& task : alloc_.tasks) {
      if (task.live() != nullptr && model::stage_of(spec_of(task)) == stage)
        context_.effects.emplace_back(AdoptRun{id_of(*task.live())});
    }
  }
  for (Task& task : alloc_.tasks) {
    task.is_being_adopted = task.live() != nullptr;
    task.is_rendering = false;
    for (Rendering& rendering : task.renderings) {  // Editions count from the agent's start.
      if (rendering.edition) rendering.edition = 0;
    }
  }
  // An older agent made the stages without recording them.
  if (alloc_.runs > 0) alloc_.setup.record({alloc_.assignment, group_});
  if (alloc_.outcome) tear_down(StageTraits::Undoing::kAtEnd);
}

void Lifecycle::lose_files() {
  CHECK(alloc_.outcome.has_value());
  alloc_.has_lost_files = true;
  for (Task& task : alloc_.tasks)
    note(task, std::string(model::kLogsRemoved),
         "Its logs and files were deleted ahead of its job set, since the disk is full");
  tear_down(StageTraits::Undoing::kAtDeletion);
}

Result<std::vector<Task*>> Lifecycle::select(std::string_view task) {
  std::vector<Task*> chosen;
  Strings names;
  for (Task& each : alloc_.tasks) {
    names.push_back(each.status.name);
    if (task.empty() || task == each.status.name) chosen.push_back(&each);
  }
  if (chosen.empty())
    return invalid("Task {} not found.{}", quote(task), did_you_mean(task, names));
  return chosen;
}

Task* Lifecycle::task_with(int run) const {
  const auto found = std::ranges::find_if(alloc_.tasks, [&](const Task& task) {
    return task.live() != nullptr && task.live()->run == run;
  });
  return found == alloc_.tasks.end() ? nullptr : &*found;
}

void Lifecycle::ask_restart(Task& task, const std::string& reason) const {
  note(task, "Restart Signaled", reason, {{"restart_reason", reason}});
  if (Live* live = task.live()) live->restart_asked = true;
}

void Lifecycle::send_signal(Task& task, const std::string& signal,
                            const std::string& reason) const {
  note(task, "Signaling", reason.empty() ? "Task being sent signal " + ascii_upper(signal) : reason,
       {{"task_signal", ascii_upper(signal)}});
  context_.effects.emplace_back(
      SignalRun{id_of(*task.live()), model::signal_number(signal).value_or(0)});
}

void Lifecycle::restart_unhealthy(const CheckTarget& failing) {
  for (Task& task : alloc_.tasks) {
    if (task.live() == nullptr || (!failing.task.empty() && failing.task != task.status.name))
      continue;
    ask_restart(task, fmt::format("healthcheck: check {} unhealthy", quote(failing.check.name)));
    task.live()->is_unhealthy = true;
  }
}

Status Lifecycle::restart(const RestartRequest& request) {
  std::vector<Task*> chosen = TRY(select(request.task));
  if (alloc_.ending)
    return invalid("the allocation is stopping or has ended, so it cannot restart");
  std::erase_if(chosen, [&](const Task* each) {
    return each->waiting() || (each->dead() && !request.all_tasks);
  });
  if (chosen.empty()) return invalid("Task not running");
  if (request.is_within_budget && group_.disruption_budget &&
      std::ranges::any_of(chosen, [](const Task* each) { return each->live() != nullptr; })) {
    probe<"a user's restart waits for its turn">();
    for (Task* each : chosen) {
      if (each->live() == nullptr) continue;
      ask_for_turn(*each);
      each->live()->user_turn = request.all_tasks ? UserTurn::kAllTasks : UserTurn::kThisTask;
    }
    return {};
  }
  const std::string_view unnamed = request.all_tasks ? "all tasks" : "running tasks";
  restart_now(chosen,
              fmt::format("User requested {} to restart", request.task.empty() ? unnamed : "task"));
  return {};
}

void Lifecycle::restart_now(const std::vector<Task*>& tasks, const std::string& reason) {
  for (Task* each : tasks) {
    ask_restart(*each, reason);
    if (each->dead()) restart_after(*each, 0s, reason);
    if (each->live() == nullptr) each->phase = Waiting{};
  }
}

Status Lifecycle::signal(std::string_view task, const std::string& signal) {
  if (!model::signal_number(signal)) {
    return invalid("Unknown signal {}.{}", quote(signal),
                   did_you_mean(signal, model::signal_names()));
  }
  std::vector<Task*> chosen = TRY(select(task));
  std::erase_if(chosen,
                [](const Task* each) { return each->live() == nullptr || !each->live()->started; });
  if (chosen.empty()) return invalid("Task not running");
  for (Task* each : chosen) send_signal(*each, signal);
  return {};
}

void Lifecycle::advance() {
  if (alloc_.outcome) return;
  notice_end();
  if (alloc_.ending) cancel_idle_tasks();
  repeat_prestart();
  for (Task& task : alloc_.tasks) follow_schedule(task);
  start_due_tasks();
  take_turn();
  // A restart withdraws the group's services too, so their callers get the same time to notice.
  const Duration restart_delay = group_.services.empty() ? 0s : group_.shutdown_delay.value_or(0s);
  schedule_stops(context_.now.steady + restart_delay, model::Urgency::kGraceful, true);
  if (alloc_.ending) {
    const bool delays = alloc_.ending->urgency == model::Urgency::kGraceful;
    const Duration delay = delays ? group_.shutdown_delay.value_or(0s) : 0s;
    schedule_stops(alloc_.ending->since + delay, alloc_.ending->urgency, false);
  }
  for (Task& task : alloc_.tasks) {
    call_off_start(task);
    send_limit(task);
    announce_signal(task, context_.now.steady);
    render_due_templates(task);
  }
  finish();
}

void Lifecycle::finish() {
  if (!alloc_.ending || !std::ranges::all_of(alloc_.tasks, &Task::dead) ||
      std::ranges::any_of(alloc_.tasks, &Task::is_rendering) || alloc_.setup.is_under_way)
    return;
  CHECK(!alloc_.outcome);
  const bool spoiled =
      alloc_.ending->outcome == model::Outcome::kSucceeded &&
      std::ranges::any_of(alloc_.tasks, [](const Task& task) { return task.status.failed; });
  alloc_.outcome = spoiled ? model::Outcome::kFailed : alloc_.ending->outcome;
  tear_down(StageTraits::Undoing::kAtEnd);
}

std::optional<Instant> Lifecycle::next_deadline() const {
  std::optional<Instant> next = time_out_at();
  pull_forward(next, disconnect_limit());
  if (alloc_.ending && !alloc_.outcome && alloc_.ending->deadline > context_.now.steady)
    pull_forward(next, alloc_.ending->deadline);
  for (const Task& task : alloc_.tasks) {
    const auto* backing_off = std::get_if<BackingOff>(&task.phase);
    if (backing_off != nullptr && backing_off->until > context_.now.steady)
      pull_forward(next, backing_off->until);
    const Live* live = task.live();
    if (live != nullptr && live->stop && live->started && !live->signal_announced &&
        !task.is_being_adopted)
      pull_forward(next, live->stop->signal_at);
    pull_forward(next, call_off_at(task));
    pull_forward(next, next_rendering(task));
    if (!alloc_.outcome) pull_forward(next, task.schedule_due);
  }
  return next;
}

}  // namespace drover::node
