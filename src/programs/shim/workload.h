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

// The buffer that all reads share. Its pages take memory only once the task writes output.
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

  // The first call starts the workload. Later calls do a bounded amount of pending work, and return
  // its progress. A workload has ended only once nothing of it is left.
  virtual Progress advance() = 0;
  // Adds what advance() is waiting to read, and returns when to call it in any case.
  virtual std::int64_t watch(std::vector<pollfd>& sources) const = 0;

  // Tries to cancel a start that is in progress. The workload may start anyway.
  virtual void call_off() {}
  // signal() and ask_to_stop() reach only the main process.
  virtual void signal(int number) = 0;
  // Returns false if the main process had already exited.
  virtual bool ask_to_stop(int number) = 0;
  // Kills the whole workload, however long that takes.
  virtual void kill() = 0;
};

}  // namespace drover::shim
