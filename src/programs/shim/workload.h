#pragma once

#include <poll.h>

#include <array>
#include <ctime>
#include <limits>
#include <span>

#include "agent/contracts/shim.h"
#include "programs/shim/log_files.h"

namespace drover::shim {

constexpr std::int64_t kSecond = 1'000'000'000;

inline std::int64_t now() {
  timespec time{};
  clock_gettime(CLOCK_BOOTTIME, &time);
  return (time.tv_sec * kSecond) + time.tv_nsec;
}

// One for all reads. It takes memory only if the task writes.
inline std::span<char> read_buffer() {
  static std::array<char, 65536> buffer;
  return buffer;
}

// What a shim runs: a tree of processes, or a container. No method waits for the task.
class Workload {
 public:
  struct Context {
    const Launch& launch;
    Record& record;
    std::array<LogFiles, 2>& logs;  // Standard output, then standard error.
  };

  virtual ~Workload() = default;

  // Starts it at the first call. After that, does a bounded share of what is due, and says how far
  // it has come. It has ended only once nothing of it is left.
  virtual Progress advance() = 0;
  // Adds what advance() is waiting to read, and returns when to call it in any case.
  virtual std::int64_t watch(std::vector<pollfd>& sources) const = 0;

  // For a stop that comes before it has started. It may be too late.
  virtual void call_off() {}
  // These two reach the main process alone.
  virtual void signal(int number) = 0;
  virtual bool ask_to_stop(int number) = 0;  // False if that had already exited.
  // Kills all of it, for as long as that takes.
  virtual void kill() = 0;
};

}  // namespace drover::shim
