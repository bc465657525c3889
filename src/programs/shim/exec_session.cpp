#include "programs/shim/exec_session.h"

#include <sched.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <tuple>

#include "io/os/processes.h"
#include "programs/shim/process_tree.h"
#include "programs/shim/spawn.h"

namespace drover::shim {
namespace {

void await_end(pid_t command, const os::Fd& children, Record& record) {
  constexpr int kKillAgainMs = 50;
  std::array<pollfd, 3> sources{
      {{children.get(), POLLIN, 0}, {kHostFd, POLLIN, 0}, {kLineFd, POLLIN, 0}}};
  for (bool is_over = false;;) {
    poll(sources.data(), is_over ? 1 : sources.size(), is_over ? kKillAgainMs : -1);
    is_over = is_over || sources[1].revents != 0 || sources[2].revents != 0;
    signalfd_siginfo event{};
    std::ignore = read(children.get(), &event, sizeof event);
    int status = 0;
    pid_t pid = 0;
    while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
      if (pid == command) note_exit(status, record);
      is_over = is_over || pid == command;
    }
    if (pid < 0) return;
    if (is_over) os::signal_descendants(SIGKILL);
  }
}

void host(const Launch& launch) {
  Record record;
  const os::Fd children = watch_children();
  if (!children) record.error_number = errno;
  const pid_t command = children ? spawn_task(launch, STDOUT_FILENO, STDERR_FILENO, record) : -1;
  if (command > 0) await_end(command, children, record);
  record.progress = command > 0 ? Progress::kExited : Progress::kFailedToStart;
  std::ignore = write(kLineFd, &record, sizeof record);
}

}  // namespace

void run_exec_session(const Launch& launch) {
  if (!launch.numbers.has_own_pids) {
    host(launch);
    return;
  }
  // Orphans never cross a PID namespace, so only a process inside it can keep track of them.
  const pid_t inside = setns(kHostFd, CLONE_NEWPID) == 0 ? fork() : -1;
  if (inside == 0) {
    host(launch);
    return;
  }
  Record record{.progress = Progress::kFailedToStart, .error_number = errno};
  if (int status = 0; inside > 0 && waitpid(inside, &status, 0) == inside) {
    if (status == 0) return;
    record.progress = Progress::kExited;  // It was killed with the whole task.
    note_exit(status, record);
  }
  std::ignore = write(kLineFd, &record, sizeof record);
}

}  // namespace drover::shim
