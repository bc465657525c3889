#include "io/os/flag.h"

#include <poll.h>
#include <sys/eventfd.h>

#include <array>
#include <cerrno>
#include <span>

#include "io/os/system.h"

namespace drover::os {
namespace {

// A signal neither ends the wait nor lengthens it.
bool poll_for(std::span<pollfd> sources, std::optional<Duration> limit) {
  const Duration began = time_since_boot();
  while (true) {
    const Duration left = std::max(limit.value_or(0s) - (time_since_boot() - began), Duration{});
    const timespec time{left / 1s, (left % 1s).count()};
    const int ready = ppoll(sources.data(), sources.size(), limit ? &time : nullptr, nullptr);
    if (ready >= 0 || errno != EINTR) return ready > 0;
  }
}

}  // namespace

// If eventfd() fails, the flag is never raised, and each wait runs to its limit.
Flag::Flag() : fd_(eventfd(0, EFD_CLOEXEC)) {}

void Flag::raise() const { eventfd_write(fd(), 1); }

bool Flag::is_raised_within(Duration limit) const {
  std::array<pollfd, 1> sources{{{fd(), POLLIN, 0}}};
  return poll_for(sources, limit);
}

Status Patience::await(int fd, std::int16_t events) const {
  std::array<pollfd, 2> sources{
      {{fd, events, 0}, {cancel == nullptr ? -1 : cancel->fd(), POLLIN, 0}}};
  if (!poll_for(sources, limit))
    return unavailable("silent for {}", format_duration(limit.value_or(0s)));
  return sources[1].revents == 0 ? Status() : unavailable("called off");
}

}  // namespace drover::os
