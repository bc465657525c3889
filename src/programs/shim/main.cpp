// drover-shim: one for each run of a task. Only the agent starts it; see agent/contracts/shim.h.

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <tuple>

#include "programs/shim/exec_session.h"
#include "programs/shim/isolation.h"
#include "programs/shim/supervisor.h"

namespace drover::shim {
namespace {

bool read_launch(Launch& launch) {
  struct stat status{};
  if (fstat(kLaunchFd, &status) != 0) return false;
  std::string bytes(status.st_size, '\0');
  return pread(kLaunchFd, bytes.data(), bytes.size(), 0) == status.st_size && launch.decode(bytes);
}

void run(const Launch& launch) {
  if (launch.numbers.is_exec) {
    run_exec_session(launch);
  } else if (!launch.numbers.has_own_pids || become_init()) {
    Supervisor(launch).run();
  } else {
    const Record failure{.progress = Progress::kFailedToStart,
                         .failed_step = StartStep::kIsolation,
                         .error_number = errno};
    std::ignore = pwrite(kRecordFd, &failure, sizeof failure, 0);
  }
}

}  // namespace
}  // namespace drover::shim

int main() {
  using namespace drover::shim;
  Launch launch;
  if (!read_launch(launch)) {
    std::fputs("drover-shim is started by a drover agent of the same version, not by hand\n",
               stderr);
    return 2;
  }
  // Only SIGKILL ends a shim early, so that a signal meant for the agent cannot leave a task
  // unsupervised.
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, nullptr);
  for (int fd = kLaunchFd; fd < kFirstFreeFd; ++fd) fcntl(fd, F_SETFD, FD_CLOEXEC);
  run(launch);
  // A sanitizer's check at exit cannot work across PID namespaces.
  if (launch.numbers.has_own_pids) _exit(0);
  return 0;
}
