// drover-shim: one for each run of a task. Only the agent starts it; see contract.h.

#include <fcntl.h>
#include <sys/stat.h>

#include <csignal>
#include <cstdio>

#include "shim/supervisor.h"

namespace {

bool read_launch(drover::shim::Launch& launch) {
  const drover::os::Fd file(drover::shim::kLaunchFd);
  struct stat status{};
  if (fstat(file.get(), &status) != 0) return false;
  std::string bytes(status.st_size, '\0');
  return pread(file.get(), bytes.data(), bytes.size(), 0) == status.st_size && launch.decode(bytes);
}

}  // namespace

int main() {
  using namespace drover::shim;
  Launch launch;
  if (!read_launch(launch)) {
    std::fputs("drover-shim is started by a drover agent of the same version, not by hand\n",
               stderr);
    return 2;
  }
  // Only SIGKILL ends a shim early: a signal meant for the agent must not cost a task its owner.
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, nullptr);
  for (int fd = kRecordFd; fd < kFirstFreeFd; ++fd) fcntl(fd, F_SETFD, FD_CLOEXEC);
  Supervisor(std::move(launch)).run();
  return 0;
}
