// Routes for the commands that a job file names.
#include "agent/api/routes/routes.h"
#include "agent/api/types/jobs.h"

namespace drover::api {

namespace {

std::vector<types::JobAction> actions_in(const model::Job& job) {
  std::vector<types::JobAction> views;
  for (const model::Group& group : job.task_groups) {
    for (const model::Task& task : group.tasks) {
      for (const model::Action& action : task.actions)
        views.push_back({action.name, action.command,
                         action.args.empty() ? std::nullopt : std::optional(action.args),
                         group.name, task.name});
    }
  }
  return views;
}

Status list_actions(Call& call) {
  return call.query([&call] { return call.state().last_change(call.job_key()); },
                    [&call](JsonWriter&) -> Status {
                      const auto job = call.state().job(call.job_key());
                      if (job == nullptr) return not_found("job not found");
                      call.render_apart([version = call.state().version(job->version)] {
                        return json_text(actions_in(version->spec));
                      });
                      return {};
                    });
}

// An action is an `alloc exec` of its command, with the same checks and the same audit line.
Status run_action(Call& call) {
  const cluster::State& state = call.state();
  const auto alloc = state.alloc(Uuid::parse(call.parameter("allocID")).value_or(Uuid{}));
  if (alloc == nullptr || state.job(alloc->slot.job)->key != call.job_key())
    return invalid("job {} has no allocation {}", quote(call.subject()),
                   quote(call.parameter("allocID")));
  const model::Task* task = state.group_of(*alloc).find_task(call.parameter("task"));
  if (task == nullptr)
    return invalid("the allocation has no task {}", quote(call.parameter("task")));
  const auto action =
      std::ranges::find(task->actions, call.parameter("action"), &model::Action::name);
  if (action == task->actions.end())
    return invalid("action {} not found in task {}", quote(call.parameter("action")),
                   quote(task->name));
  JsonArray command(action->args.begin(), action->args.end());
  command.emplace(command.begin(), action->command);
  const StringMap query{{"task", task->name},
                        {"command", to_text(command)},
                        {"tty", call.parameter("tty")},
                        {"namespace", call.namespace_name()}};
  return call.serve_as(
      fmt::format("/v1/client/allocation/{}/exec?{}", alloc->id.text(), net::form_of(query)));
}

}  // namespace

Routes action_routes() {
  using namespace needs;
  return {{Verb::kRead, "/v1/job/*/actions", list_actions, in_namespace("read-job")},
          {Verb::kRead, "/v1/job/*/action", run_action, in_namespace("read-job"), Target::kLeader}};
}

}  // namespace drover::api
