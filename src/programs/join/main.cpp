// drover-join: enters a network namespace, and stays there until its input ends. Docker can give a
// container only the namespace of another container, and this is that other one. See
// agent/drivers/docker/joiner.h.
#include <fcntl.h>
#include <poll.h>
#include <sched.h>

#include <cstdio>

int main(int count, char** arguments) {
  constexpr int kLongestStayMs = 10 * 60 * 1000;
  if (count != 2) {
    std::fputs("drover-join is started by a drover agent, not by hand\n", stderr);
    return 2;
  }
  const int target = open(arguments[1], O_RDONLY | O_CLOEXEC);
  if (target < 0 || setns(target, CLONE_NEWNET) != 0) {
    std::perror("cannot enter the namespace");
    return 1;
  }
  std::puts("joined");
  std::fflush(stdout);
  pollfd input{0, POLLIN, 0};
  poll(&input, 1, kLongestStayMs);
  return 0;
}
