#include "client/drivers/raw_exec.h"

#include <fcntl.h>

#include <algorithm>

#include "client/account.h"
#include "client/task_directory.h"
#include "formats/driver_config.h"
#include "model/constraint.h"

namespace drover::client {
namespace {

// A file in the allocation that a template wrote without `perms` is made executable, as in Nomad.
bool adopt_program(const os::Directory& root, const os::Path& path) {
  const Result<os::Fd> file = root.open_file(path, O_RDONLY | O_NONBLOCK);
  struct stat status{};
  if (!file || fstat(file->get(), &status) != 0 || !S_ISREG(status.st_mode)) return false;
  if ((status.st_mode & 0111U) == 0)
    fchmod(file->get(), status.st_mode | ((status.st_mode & 0444U) >> 2U));
  return true;
}

// Looks in the task's local/ and its own directory, then along PATH.
Result<std::string> find_program(const std::string& command, const os::Directory& root,
                                 const os::Path& alloc_dir, const std::string& task,
                                 const std::string& search_path) {
  if (const auto inside = relative_to(alloc_dir, command)) adopt_program(root, *inside);
  if (command.starts_with('/')) return command;
  for (const os::Path& path : {os::Path(task) / "local" / command, os::Path(task) / command}) {
    if (adopt_program(root, path)) return alloc_dir / path;
  }
  if (contains(command, "/")) return alloc_dir / task / command;
  for (const std::string& directory : split(search_path, ":")) {
    os::Path path = os::Path(directory) / command;
    std::error_code ignored;
    if (path.is_absolute() && is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0)
      return path;
  }
  return invalid("the command {} is not in the task's directory or on its PATH", quote(command));
}

StringMap inherited_by(const formats::RawExecConfig& config, const std::optional<Account>& account,
                       StringMap variables) {
  std::erase_if(variables, [&](const auto& variable) {
    return std::ranges::any_of(config.denied_envvars, [&](const std::string& pattern) {
      return model::matches_wildcard(pattern, variable.first);
    });
  });
  if (account) {
    variables["USER"] = variables["LOGNAME"] = account->name;
    variables["HOME"] = account->home;
  }
  return variables;
}

// `stage` names the event for a failure at the point that was reached.
Result<Prepared> prepare(const node::StartRun& run, const Site& site, std::string& stage) {
  const model::Group& group = *run.job->find_group(run.assignment.group);
  const model::Task& task = *group.find_task(run.task);
  const formats::RawExecConfig config = formats::read_raw_exec_config(task);
  const std::optional<Account> account = TRY(account_to_switch_to(task.user));
  const auto owner = account ? std::optional(account->owner) : std::nullopt;
  const os::Path alloc_dir = site.alloc_root / run.id.alloc.text();

  stage = "Setup Failure";
  const os::Directory root = TRY(build_directories(alloc_dir, task.name, owner));
  Environment environment(run, alloc_dir, inherited_by(config, account, site.environment));
  const bool keep_existing = run.has_run && !task.restart_policy.render_templates;
  TRY(render_templates(root, alloc_dir, task, keep_existing, environment, owner));
  Prepared prepared{.logs = TRY(root.open_file(kLogsPath, O_RDONLY | O_DIRECTORY))};

  stage = "Driver Failure";
  shim::Launch& launch = prepared.launch;
  launch.program =
      TRY(find_program(environment.interpolate(config.command), root, alloc_dir, task.name,
                       environment.find("PATH").value_or("/usr/local/bin:/usr/bin:/bin")));
  launch.arguments = {launch.program};
  for (const std::string& argument : config.args)
    launch.arguments.push_back(environment.interpolate(argument));
  for (const auto& [name, value] : environment.variables())
    launch.environment.push_back(fmt::format("{}={}", name, value));
  launch.directory = config.work_dir.empty() ? (alloc_dir / task.name).native()
                                             : environment.interpolate(config.work_dir);
  launch.log_name = task.name;
  for (const int core : run.assignment.allotment.cores_for(group, task))
    launch.cores.push_back(std::to_string(core));
  launch.numbers = {.grace = run.grace.count(),
                    .log_file_size = std::int64_t{task.log_config.max_file_size_mb} << 20U,
                    .log_files = task.log_config.disabled ? 0 : task.log_config.max_files,
                    .oom_score_adj = config.oom_score_adj};
  if (account) {
    launch.numbers.user = account->owner.user;
    launch.numbers.group = account->owner.group;
    for (const gid_t id : account->groups) launch.groups.push_back(std::to_string(id));
  }
  return prepared;
}

}  // namespace

tl::expected<Prepared, node::StartFailed> prepare_raw_exec(const node::StartRun& run,
                                                           const Site& site) {
  std::string stage = "Driver Failure";
  return prepare(run, site, stage).map_error([&](const Error& error) {
    return node::StartFailed{stage, error.message, error.code == Error::Code::kUnavailable};
  });
}

}  // namespace drover::client
