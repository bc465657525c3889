#include "shim/spawn.h"

#include <fcntl.h>
#include <grp.h>
#include <linux/sched.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <tuple>

#include "os/cgroup.h"
#include "os/fd.h"

namespace drover::shim {
namespace {

struct Mishap {
  StartStep step;
  int error_number;
};

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// The child is born inside its cgroup. Moving it there later would leave a gap, and waits on a
// kernel-wide lock for milliseconds.
pid_t fork_into(std::string& cgroup) {
  if (!cgroup.empty() && (mkdir(cgroup.c_str(), 0755) == 0 || errno == EEXIST)) {
    const os::Fd directory(open(cgroup.c_str(), O_PATH | O_CLOEXEC));
    clone_args args{.flags = CLONE_INTO_CGROUP,
                    .exit_signal = SIGCHLD,
                    .cgroup = static_cast<std::uint64_t>(directory.get())};
    const auto pid = static_cast<pid_t>(syscall(SYS_clone3, &args, sizeof args));
    if (pid >= 0) return pid;
    os::remove_cgroup(cgroup);
  }
  cgroup.clear();
  return fork();
}

bool set_limits(const Launch::Numbers& numbers) {
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return false;
  files.rlim_cur = numbers.open_files;
  if (setrlimit(RLIMIT_NOFILE, &files) != 0) return false;
  if (numbers.oom_score_adj == 0) return true;
  const os::Fd file(open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC));
  const std::string score = std::to_string(numbers.oom_score_adj);
  return file && write(file.get(), score.data(), score.size()) > 0;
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
  // The pipes too, or the task could not open /dev/stdout.
  return fchown(STDOUT_FILENO, user, group) == 0 && fchown(STDERR_FILENO, user, group) == 0 &&
         setgroups(groups.size(), groups.data()) == 0 && setgid(group) == 0 && setuid(user) == 0;
}

// Returns only if it fails, with the step that did.
StartStep become_task(Launch& launch, int out, int err, pid_t shim) {
  if (setsid() < 0 || dup2(out, STDOUT_FILENO) < 0 || dup2(err, STDERR_FILENO) < 0)
    return StartStep::kFork;
  if (!set_limits(launch.numbers) || !pin(launch.cores)) return StartStep::kLimits;
  if (!switch_user(launch)) return StartStep::kUser;
  if (chdir(launch.directory.c_str()) != 0) return StartStep::kDirectory;
  // Only now, since a change of user clears it. The shim may have died before it was set.
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != shim) return StartStep::kFork;
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  execve(launch.program.c_str(), pointers_to(launch.arguments).data(),
         pointers_to(launch.environment).data());
  return StartStep::kExec;
}

}  // namespace

pid_t spawn_task(Launch& launch, int out, int err, Record& record) {
  const pid_t shim = getpid();
  std::array<int, 2> ends{-1, -1};
  const pid_t pid = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork_into(launch.cgroup) : -1;
  Mishap mishap{StartStep::kFork, errno};
  const os::Fd from_child(ends[0]);
  os::Fd to_parent(ends[1]);
  if (pid == 0) {
    mishap = {become_task(launch, out, err, shim), errno};
    std::ignore = write(to_parent.get(), &mishap, sizeof mishap);
    _exit(EXIT_FAILURE);
  }
  to_parent.close();
  // A successful exec closes the pipe with nothing in it.
  if (pid > 0 && read(from_child.get(), &mishap, sizeof mishap) <= 0) return pid;
  if (pid > 0) waitpid(pid, nullptr, 0);
  record.failed_step = mishap.step;
  record.error_number = mishap.error_number;
  return -1;
}

}  // namespace drover::shim
