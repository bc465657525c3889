// Routes that act on this agent's own node and its tasks.

#include "agent/api/routes/routes.h"
#include "agent/api/types/agents.h"
#include "agent/api/views/views.h"

namespace drover::api {
namespace {

// Answers once the change is stored.
Status change(Call& call, const client::Client::Request& request) {
  call.agent().client->request(request, [self = call.shared_from_this()](const Status& status) {
    self->reply_or_refuse(status.map([] { return std::string("{}"); }));
  });
  return {};
}

Status restart_alloc(Call& call) {
  const Uuid id = TRY(local_alloc(call))->assignment.id;
  const Json body = TRY(call.body());
  const std::string task = text_at(body, "TaskName");
  if (!task.empty() && flag_at(body, "AllTasks"))
    return invalid("give a TaskName or AllTasks, not both");
  return change(call, [&](node::Runner& runner, Now now) {
    return runner.restart(id, {task, flag_at(body, "AllTasks"), flag_at(body, "WithinBudget")},
                          now);
  });
}

Status signal_alloc(Call& call) {
  const Uuid id = TRY(local_alloc(call))->assignment.id;
  const Json body = TRY(call.body());
  const std::string signal = text_at(body, "Signal");
  return change(call, [&](node::Runner& runner, Now now) {
    return runner.signal(id, text_at(body, "Task"), signal.empty() ? "SIGKILL" : signal, now);
  });
}

Status collect_alloc(Call& call) {
  const Uuid id = TRY(local_alloc(call))->assignment.id;
  return change(call, [&](node::Runner& runner, Now) { return runner.collect_one(id); });
}

Status collect_all(Call& call) {
  return change(call, [](node::Runner& runner, Now) {
    runner.collect(std::numeric_limits<std::size_t>::max());
    return Status();
  });
}

Status read_meta(Call& call) {
  const node::Runner& runner = call.agent().client->runner();
  types::NodeMeta view{runner.node().meta, runner.configured_meta()};
  for (const auto& [key, value] : runner.membership().meta) view.Dynamic.push_back({key, value});
  call.reply(json_text(view));
  return {};
}

Status change_meta(Call& call) {
  const Json body = TRY(call.body());
  node::MetaChanges changes;
  for (const auto& entry : fields_at(body, "Meta")) {
    const Json& value = entry.value();
    if (!value.is_string() && !value.is_null())
      return invalid("the value of {} must be a string, or null to unset it", quote(entry.key()));
    changes[entry.key()] = value.is_null() ? std::nullopt : std::optional(to_display_text(value));
  }
  if (changes.empty()) return invalid("missing required Meta object");
  call.agent().client->request(
      [&](node::Runner& runner, Now) { return runner.change_meta(changes); },
      [self = call.shared_from_this()](const Status& stored) {
        if (const Status read = stored.and_then([&] { return read_meta(*self); }); !read)
          self->refuse(read.error());
      });
  return {};
}

Status read_checks(Call& call) {
  call.reply(json_text(checks_view(call.agent().client->runner(), *TRY(local_alloc(call)))));
  return {};
}

}  // namespace

Result<const node::Alloc*> local_alloc(const Call& call) {
  const Uuid id = TRY(call.subject_id());
  const node::Alloc* alloc =
      call.agent().client == nullptr ? nullptr : call.agent().client->find(id);
  if (alloc == nullptr) return not_found("Unknown allocation {}", quote(call.subject()));
  return alloc;
}

Result<const node::Task*> local_task(const Call& call) {
  const std::string name = call.parameter("task");
  if (name.empty()) return invalid("must provide task name");
  Strings names;
  for (const node::Task& task : TRY(local_alloc(call))->tasks) {
    if (task.status.name == name) return &task;
    names.push_back(task.status.name);
  }
  return invalid("unknown task name {}.{}", quote(name), did_you_mean(name, names));
}

Routes client_routes() {
  using namespace needs;
  using enum Verb;
  using enum Target;
  return {
      {kWrite, "/v1/client/allocation/*/restart", restart_alloc, of_alloc("alloc-lifecycle"),
       kAllocsNode},
      {kWrite, "/v1/client/allocation/*/signal", signal_alloc, of_alloc("alloc-lifecycle"),
       kAllocsNode},
      {kAct, "/v1/client/allocation/*/gc", collect_alloc, of_alloc("gc-allocation"), kAllocsNode},
      {kWrite, "/v1/client/allocation/*/gc", collect_alloc, of_alloc("gc-allocation"), kAllocsNode},
      {kRead, "/v1/client/allocation/*/checks", read_checks, of_alloc("read-job"), kAllocsNode},
      {kAct, "/v1/client/gc", collect_all, of_nodes("write"), kNamedNode},
      {kWrite, "/v1/client/gc", collect_all, of_nodes("write"), kNamedNode},
      {kRead, "/v1/client/metadata", read_meta, of_nodes("read"), kNamedNode},
      {kWrite, "/v1/client/metadata", change_meta, of_nodes("write"), kNamedNode}};
}

}  // namespace drover::api
