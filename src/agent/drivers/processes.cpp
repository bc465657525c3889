#include "agent/drivers/processes.h"

#include <fcntl.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "agent/drivers/process_exec.h"
#include "io/os/log.h"
#include "io/os/processes.h"
#include "io/os/system.h"
#include "model/constraint.h"

namespace drover::client {
namespace {

// Where there is no cgroup, this is how a dead shim's orphans are recognised.
constexpr const char* kMarker = "DROVER_RUN_ID";

// A file in the allocation that a template or a download left plain is made executable, as in
// Nomad.
bool adopt_program(const os::Directory& root, const os::Path& path) {
  const Result<os::Fd> file = root.open_file(path, O_RDONLY | O_NONBLOCK);
  struct stat status{};
  if (!file || fstat(file->get(), &status) != 0 || !S_ISREG(status.st_mode)) return false;
  if ((status.st_mode & 0111U) == 0)
    fchmod(file->get(), status.st_mode | ((status.st_mode & 0444U) >> 2U));
  return true;
}

// Looks in the task's local/ and its own folder. The shim then looks along PATH.
std::string find_program(const std::string& command, const TaskFolder& folder,
                         const os::Path& home) {
  if (const auto inside = folder.find(command)) adopt_program(folder.root(), *inside);
  if (command.starts_with('/')) return command;
  for (const os::Path& path : {os::Path("local") / command, os::Path(command)}) {
    if (adopt_program(folder.root(), folder.own() / path)) return home / path;
  }
  return contains(command, "/") ? (home / command).native() : command;
}

// Kills the processes that have `marker` in their environment. Returns whether there were any.
bool kill_marked(const std::string& marker) {
  const std::vector<os::Process> all = os::all_processes();
  bool found = false;
  for (const os::Process& process : all) {
    if (process.pid == getpid() || !os::has_in_environment(process, marker)) continue;
    found = true;
    os::signal_process(process, SIGKILL);
    for (const os::Process& child : os::descendants(process.pid, all))
      os::signal_process(child, SIGKILL);
  }
  return found;
}

}  // namespace

StringMap without_matching(StringMap variables, const Strings& patterns) {
  std::erase_if(variables, [&](const auto& variable) {
    return std::ranges::any_of(patterns, [&](const std::string& pattern) {
      return model::matches_wildcard(pattern, variable.first);
    });
  });
  return variables;
}

Result<TaskSetup> ProcessDriver::setup_for(View view, const std::string& user,
                                           const Strings& denied) const {
  TaskSetup setup{view, TRY(account_to_switch_to(user)),
                  without_matching(machine_.environment, denied)};
  if (setup.account && setup.account->owner.user != geteuid()) {
    setup.inherited["USER"] = setup.inherited["LOGNAME"] = setup.account->name;
    setup.inherited["HOME"] = setup.account->home;
  }
  return setup;
}

shim::Launch ProcessDriver::launch_for(const Start& start, const formats::ProcessConfig& config,
                                       const Limits& limits, const os::Path& home) const {
  shim::Launch launch;
  launch.program = find_program(config.command, start.folder, home);
  launch.arguments = config.args;
  launch.arguments.insert(launch.arguments.begin(), launch.program);
  StringMap variables = start.environment.variables();
  variables[kMarker] = name_of(start.order.id);
  for (const auto& [name, value] : variables)
    launch.environment.push_back(fmt::format("{}={}", name, value));
  launch.directory = config.work_dir;
  launch.network = start.network.space;
  if (launch.directory.empty()) launch.directory = home;
  for (const int core : start.order.assignment.allotment.cores_for(start.group, start.task))
    launch.cores.push_back(std::to_string(core));

  launch.numbers.open_files = os::raise_open_file_limit();
  if (start.account) {
    launch.numbers.user = start.account->owner.user;
    launch.numbers.group = start.account->owner.group;
    for (const gid_t id : start.account->groups) launch.groups.push_back(std::to_string(id));
  }
  machine_.cgroups.plan(name_of(start.order.id), limits, launch);
  return launch;
}

Result<Counters> ProcessDriver::measure(const LiveRun& run) const {
  if (const auto counters = machine_.cgroups.of_run(name_of(run.id)).measure()) return *counters;
  Counters sum;
  for (const os::Process& process : os::descendants(run.record.shim_pid, os::all_processes())) {
    sum.user_time += Duration(1s) * process.cpu_ticks / sysconf(_SC_CLK_TCK);
    sum.rss += static_cast<std::int64_t>(process.resident_pages) * sysconf(_SC_PAGESIZE);
    ++sum.processes;
  }
  sum.memory = sum.rss;
  return sum;
}

Result<ExecSession> ProcessDriver::exec(const LiveRun& run, const ExecSession::Wish& wish) const {
  return exec_beside_process(machine_.shim_program, run, wish);
}

Status ProcessDriver::confine(const LiveRun& run, const std::string& cores) const {
  return machine_.cgroups.confine(name_of(run.id), cores);
}

Status ProcessDriver::clear(const LiveRun& run) const {
  constexpr int kRounds = 500;
  const std::string name = name_of(run.id);
  for (int round = 0; round < kRounds; ++round) {
    machine_.cgroups.kill(name);
    if (!kill_marked(fmt::format("{}={}", kMarker, name)) && machine_.cgroups.remove(name))
      return {};
    std::this_thread::sleep_for(10ms);
  }
  // way-out: nothing more can be done about processes that survive SIGKILL, so they do not block
  // the clean-up.
  log::error("processes of allocation {} survive SIGKILL", run.id.alloc.short_text());
  return {};
}

}  // namespace drover::client
