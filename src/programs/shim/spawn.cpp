#include "programs/shim/spawn.h"

#include <fcntl.h>
#include <grp.h>
#include <linux/sched.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <tuple>

#include "io/os/cgroup.h"
#include "io/os/fd.h"
#include "io/os/processes.h"
#include "programs/shim/isolation.h"

namespace drover::shim {
namespace {

std::vector<char*> pointers_to(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

// clone3 creates the child inside its cgroup. Moving it there later waits on a kernel-wide lock for
// milliseconds, so that is only the fallback for sandboxes that forbid clone3.
pid_t fork_into(const std::string& cgroup, bool& must_join) {
  if (cgroup.empty()) return fork();
  const os::Fd directory(open(cgroup.c_str(), O_PATH | O_CLOEXEC));
  clone_args args{.flags = CLONE_INTO_CGROUP,
                  .exit_signal = SIGCHLD,
                  .cgroup = static_cast<std::uint64_t>(directory.get())};
  const auto pid = static_cast<pid_t>(syscall(SYS_clone3, &args, sizeof args));
  must_join = pid < 0 && errno == ENOSYS;
  return must_join ? fork() : pid;
}

// A thread that moves only itself, through `tasks`, avoids the kernel-wide cgroup lock.
bool join_cgroups(const Launch& launch, bool must_join) {
  return (!must_join || os::write_setting(launch.cgroup + "/cgroup.procs", "0")) &&
         std::ranges::all_of(launch.older_cgroups, [](const std::string& path) {
           return os::write_setting(path + "/tasks", "0");
         });
}

bool set_limits(const Launch::Numbers& numbers) {
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return false;
  files.rlim_cur = numbers.open_files;
  return setrlimit(RLIMIT_NOFILE, &files) == 0 &&
         (numbers.oom_score_adj == 0 ||
          os::write_setting("/proc/self/oom_score_adj", std::to_string(numbers.oom_score_adj)));
}

bool pin(const std::vector<std::string>& cores) {
  cpu_set_t set{};
  for (const std::string& core : cores) CPU_SET(std::strtoul(core.c_str(), nullptr, 10), &set);
  return cores.empty() || sched_setaffinity(0, sizeof set, &set) == 0;
}

bool switch_user(const Launch& launch) {
  if (launch.numbers.user < 0) return true;
  const auto user = static_cast<uid_t>(launch.numbers.user);
  const auto group = static_cast<gid_t>(launch.numbers.group);
  std::vector<gid_t> groups;
  groups.reserve(launch.groups.size());
  for (const std::string& text : launch.groups)
    groups.push_back(std::strtoul(text.c_str(), nullptr, 10));
  // The task's user must own its pipes too, or it could not open /dev/stdout.
  return fchown(STDOUT_FILENO, user, group) == 0 && fchown(STDERR_FILENO, user, group) == 0 &&
         (!launch.numbers.is_exec || fchown(STDIN_FILENO, user, group) == 0) &&
         setgroups(groups.size(), groups.data()) == 0 && setgid(group) == 0 && setuid(user) == 0;
}

// posix_spawn leaves the C library's own two signals ignored, and only the system call resets them.
void reset_reserved_signals() {
  constexpr std::array<std::uint64_t, 4> kDefaultAction{};
  for (const int number : {32, 33})
    syscall(SYS_rt_sigaction, number, kDefaultAction.data(), nullptr, sizeof(std::uint64_t));
}

void execute(const Launch& launch) {
  reset_reserved_signals();
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  std::vector<char*> environment = pointers_to(launch.environment);
  environ = environment.data();
  const auto run = launch.program.find('/') == std::string::npos ? execvp : execv;
  run(launch.program.c_str(), pointers_to(launch.arguments).data());
}

// Returns only on failure, with the step that failed.
StartStep become_task(const Launch& launch, bool must_join, Record& report) {
  const pid_t shim = getppid();
  const bool is_isolated = !launch.root.empty();
  if (setsid() < 0 || (launch.numbers.has_terminal && ioctl(STDIN_FILENO, TIOCSCTTY, 0) != 0))
    return StartStep::kFork;
  if (!join_cgroups(launch, must_join) || !set_limits(launch.numbers) || !pin(launch.cores))
    return StartStep::kLimits;
  if (!enter_network(launch)) return StartStep::kNetwork;
  if (!is_isolated && !cover_files(launch, report)) return StartStep::kMount;
  if (is_isolated && !(launch.numbers.is_exec ? join_isolation() : isolate(launch, report)))
    return report.detail.get().empty() ? StartStep::kIsolation : StartStep::kMount;
  const std::uint64_t capabilities = launch.numbers.capabilities;
  if ((is_isolated && !bound_capabilities(capabilities)) || !switch_user(launch) ||
      (is_isolated && !keep_only_capabilities(capabilities)))
    return StartStep::kUser;
  if (chdir(launch.directory.c_str()) != 0) {
    report.detail.set(launch.directory);
    return StartStep::kDirectory;
  }
  // Set the parent-death signal last, since a change of user clears it. Then check that the shim
  // has not already died.
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != shim) return StartStep::kFork;
  execute(launch);
  return StartStep::kExec;
}

// Writes the record to `parent` at once, for the pid; and again if it cannot become the task.
[[noreturn]] void run_child(const Launch& launch, int out, int err, bool must_join, int parent,
                            Record report) {
  report.main_pid = os::own_pid();
  // This write fails if the shim has died, in which case the task must not start.
  if (write(parent, &report, sizeof report) < 0) _exit(EXIT_FAILURE);
  if (dup2(out, STDOUT_FILENO) >= 0 && dup2(err, STDERR_FILENO) >= 0)
    report.failed_step = become_task(launch, must_join, report);
  report.error_number = errno;
  std::ignore = write(parent, &report, sizeof report);
  _exit(EXIT_FAILURE);
}

}  // namespace

pid_t spawn_task(const Launch& launch, int out, int err, Record& record) {
  std::array<int, 2> ends{-1, -1};
  bool must_join = false;
  const pid_t pid = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork_into(launch.cgroup, must_join) : -1;
  if (pid < 0) record.error_number = errno;
  os::Fd from_child(ends[0]);
  os::Fd to_parent(ends[1]);
  if (pid == 0) {
    from_child.close();
    run_child(launch, out, err, must_join, to_parent.get(), record);
  }
  to_parent.close();
  if (pid < 0) return -1;
  std::ignore = read(from_child.get(), &record, sizeof record);
  // A successful exec closes the pipe with nothing more in it.
  if (read(from_child.get(), &record, sizeof record) <= 0) return pid;
  waitpid(pid, nullptr, 0);
  return -1;
}

}  // namespace drover::shim
