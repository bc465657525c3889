#include "agent/client/preparation.h"

#include <fcntl.h>

#include <algorithm>

#include "agent/client/artifacts.h"
#include "agent/client/task_sockets.h"
#include "base/base64.h"
#include "core/node/credentials/deliveries.h"
#include "core/node/templates.h"
#include "formats/drivers/registry.h"

namespace drover::client {
namespace {

Limits limits_of(const Start& start, const std::string& shared_cores) {
  const model::Resources& asked = start.task.resources;
  const model::Allotment& allotment = start.order.assignment.allotment;
  const std::vector<int> cores = allotment.cores_for(start.group, start.task);
  const bool bursts = allotment.may_burst && asked.memory_max_mb != 0;

  return {.memory = std::max(bursts ? asked.memory_max_mb : asked.memory_mb, 0) * kMebibyte,
          .soft_memory = bursts ? asked.memory_mb * kMebibyte : 0,
          .cpu_shares = cpu_shares_of(start.task, *start.order.node),
          .cores = cores.empty() ? shared_cores : list_of_cores(cores)};
}

Status check_user(const model::Task& task, const NodeContext& context) {
  std::string user = split(task.user, ":")[0];
  if (const auto number = parse_integer<uid_t>(user)) user = name_of_user(*number);
  if (std::ranges::count(context.checked_drivers, task.driver) == 0 ||
      std::ranges::count(context.denied_users, user) == 0)
    return {};
  return invalid("running as user {} is disallowed by the client's user.denylist", quote(user));
}

Result<Driver*> driver_of(const model::Task& task, Drivers& drivers) {
  if (Driver* driver = drivers.named(task.driver)) return driver;
  return invalid("this node no longer offers the driver {}", quote(task.driver));
}

Result<TaskSetup> setup_of(const node::StartRun& order, const Driver& driver) {
  const auto as_written = [](std::string_view text) { return std::string(text); };
  const model::Group& group = *order.job->find_group(order.assignment.group);
  return driver.setup(order.spec(),
                      TRY(formats::shape_driver_config(order.spec(), group, as_written)));
}

struct Home {
  TaskFolder folder;
  node::Environment environment;
};

node::Environment environment_of(const node::StartRun& order, const TaskSetup& setup,
                                 const TaskFolder& folder,
                                 node::Environment::Credentials credentials) {
  return {order,
          {setup.inherited,
           {{"NOMAD_ALLOC_DIR", folder.as_seen("alloc")},
            {"NOMAD_TASK_DIR", folder.as_seen("local")},
            {"NOMAD_SECRETS_DIR", folder.as_seen("secrets")}},
           setup.inner_ports},
          std::move(credentials)};
}

Result<Home> home_of(const node::StartRun& order, const NodeContext& context, Drivers& drivers,
                     const node::Answers& answers) {
  const TaskSetup setup = TRY(setup_of(order, *TRY(driver_of(order.spec(), drivers))));
  TaskFolder folder =
      TRY(folder_of(context.alloc_root / order.id.alloc.text(), order.spec(), setup));
  node::Environment environment =
      environment_of(order, setup, folder, node::credentials_in(order, answers));
  return Home{std::move(folder), std::move(environment)};
}

// The parts of a task whose references are interpolated after its templates have been rendered.
std::string references_of(const model::Task& task) {
  std::string text = task.config.text;
  for (const model::VolumeMount& mount : task.volume_mounts) text += mount.destination;
  return text;
}

// As in Nomad, a missing item fails the task only in `config`.
Status check_secrets(const Start& start) {
  for (const auto& [name, value] : start.task.env) {
    if (const Status given = start.environment.check_secrets_in(value); !given)
      start.progress.tell({"Task Setup", fmt::format("In {}, {}, so that stays as written", name,
                                                     given.error().message)});
  }
  return start.environment.check_secrets_in(start.task.config.text);
}

// How far a start has come.
struct Reached {
  std::string failure_event = "Driver Failure";  // The event to report if this step fails.
  node::Secrets secrets;
};

Result<Prepared> prepare(const node::StartRun& order, const NodeContext& context, Drivers& drivers,
                         const std::string& shared_cores, const Progress& progress,
                         StageInHand& in_hand, Reached& reached) {
  std::string& failure_event = reached.failure_event;
  const model::Group& group = *order.job->find_group(order.assignment.group);
  const model::Task& task = *group.find_task(order.task);
  Driver* driver = TRY(driver_of(task, drivers));
  TRY(check_user(task, context));
  const TaskSetup setup = TRY(setup_of(order, *driver));

  failure_event = "Setup Failure";
  TRY(make_stages(order.stages,
                  {context, order.assignment, group, *order.node, progress, &task, &setup},
                  in_hand));
  const TaskFolder folder = TRY(folder_of(context.alloc_root / order.id.alloc.text(), task, setup));
  node::Environment environment = environment_of(order, setup, folder, {});
  PinnedMounts pins(context.may_mount ? context.pins_of(order.id) : os::Path());
  const TaskNetwork network = group.network().has_namespace()
                                  ? TaskNetwork{context.networks->namespace_of(order.id.alloc),
                                                context.networks->dns_of(order.id.alloc)}
                                  : TaskNetwork{};
  os::Fd held;
  const Start start{order,         group,    task, folder,  environment,
                    setup.account, progress, pins, network, held};

  const TellRendered tell = std::bind_front(context.tell_rendered, order.id.alloc);
  node::Environment::Credentials credentials;
  const auto take_credentials = [&]() -> Status {
    if (node::count_renderings(task) == task.templates.size()) return {};
    credentials = TRY(deliver_for_start(start, *context.answers, tell));
    environment = environment_of(order, setup, folder, credentials);
    reached.secrets = environment.all_secrets();
    return {};
  };
  TRY(take_credentials());
  if (task.dispatch_payload && !order.job->payload.empty() && !order.has_run)
    TRY(folder.root().write_file(folder.destination("local/" + task.dispatch_payload->file),
                                 decode_base64(order.job->payload).value_or(""), 0755,
                                 folder.owner()));

  failure_event = "Failed Artifact Download";
  TRY(fetch_artifacts(start, context.fetch_program, context.artifact_rules));

  failure_event = "Setup Failure";
  TRY(render_for_start(start, *context.answers, context.denied_functions, tell, environment));
  // A token may have been replaced while a download or a template kept the task waiting.
  while (!credentials.tokens.empty() &&
         node::credentials_in(order, *context.answers->of({order.id.alloc, order.task})).tokens !=
             credentials.tokens) {
    TRY(take_credentials());
    TRY(render_for_start(start, *context.answers, context.denied_functions, tell, environment));
  }
  reached.secrets = environment.secrets_named_in(references_of(task));
  context.serve_task(order.id, bind_task_socket(folder.alloc_dir(), task));
  os::Fd logs = TRY(folder.root().open_file(kLogsPath, O_RDONLY | O_DIRECTORY));

  failure_event = "Driver Failure";
  const Json config = TRY(formats::shape_driver_config(
      task, group, [&](std::string_view text) { return environment.interpolate_config(text); }));
  TRY(environment.check_growth());
  if (!task.secrets.empty()) TRY(check_secrets(start));
  shim::Launch launch = TRY(driver->prepare(start, config, limits_of(start, shared_cores)));
  launch.log_name = task.name;
  launch.numbers.grace = order.grace.count();
  launch.numbers.log_file_size = std::int64_t{task.log_config.max_file_size_mb} << 20U;
  launch.numbers.log_files = task.log_config.disabled ? 0 : task.log_config.max_files;
  return Prepared{std::move(launch), std::move(logs), reached.secrets, environment.all_secrets(),
                  std::move(held)};
}

}  // namespace

bool may_start_slowly(const node::StartRun& order) {
  const model::Task& task = order.spec();
  return formats::traits_of(task).runs_containers() || !task.artifacts.empty() ||
         !task.volume_mounts.empty() || node::count_renderings(task) > 0;
}

tl::expected<Prepared, node::StartFailed> prepare(const node::StartRun& order,
                                                  const NodeContext& context, Drivers& drivers,
                                                  const std::string& shared_cores,
                                                  const Progress& progress, StageInHand& in_hand) {
  // A pull that several starts share may tell of its progress after this one has given up.
  const auto reached = std::make_shared<Reached>();
  const Progress discreet{progress.called_off,
                          [reached, tell = progress.tell](node::StartProgress news) {
                            news.message = reached->secrets.hide_in(std::move(news.message));
                            tell(std::move(news));
                          }};
  return prepare(order, context, drivers, shared_cores, discreet, in_hand, *reached)
      .map_error([&](const Error& error) {
        return node::StartFailed{reached->failure_event, reached->secrets.hide_in(error.message),
                                 error.code == Error::Code::kUnavailable};
      });
}

node::Rendered render_again(const node::Render& order, const NodeContext& context,
                            Drivers& drivers) {
  Result<Home> home = home_of(order.run, context, drivers, *order.answers);
  if (home) return render_again(order, context.denied_functions, home->folder, home->environment);
  node::Rendered news{order.run.task, order.answers->edition};
  for (const std::string& name : node::names_in_services(order.run.spec()))
    news.service_values[name] = "${" + name + "}";
  for (const std::size_t index : order.due)
    news.attempts[index] = {order.run.renderings[index].queries, "", home.error().message, ""};
  return news;
}

Result<ScriptCommand> command_of(const node::RunScript& order, const NodeContext& context,
                                 Drivers& drivers) {
  Strings command = order.script.args;
  command.insert(command.begin(), order.script.command);
  if (!contains(join(command, " "), "${")) return ScriptCommand{command, {}};
  Home home = TRY(home_of(order.run, context, drivers,
                          *context.answers->of({order.run.id.alloc, order.run.task})));
  node::Render none_due{order.run, {}, std::make_shared<const node::Answers>()};
  none_due.run.renderings.resize(order.run.spec().templates.size());
  render_again(none_due, context.denied_functions, home.folder,
               home.environment);  // Loads templates with `env = true`.
  return ScriptCommand{home.environment.interpolate(command),
                       home.environment.secrets_named_in(join(command, " "))};
}

}  // namespace drover::client
