#include "shim/visit.h"

#include <sched.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <tuple>

#include "shim/process_tree.h"
#include "shim/spawn.h"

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
    if (is_over) signal_descendants(SIGKILL);
  }
}

}  // namespace

void run_visit(const Launch& launch) {
  Record record;
  const os::Fd children = watch_children();
  const bool is_ready =
      children && (!launch.numbers.has_own_pids || setns(kHostFd, CLONE_NEWPID) == 0);
  if (!is_ready) record.error_number = errno;
  const pid_t command = is_ready ? spawn_task(launch, STDOUT_FILENO, STDERR_FILENO, record) : -1;
  if (command > 0) await_end(command, children, record);
  record.progress = command > 0 ? Progress::kExited : Progress::kFailedToStart;
  std::ignore = write(kLineFd, &record, sizeof record);
}

}  // namespace drover::shim
