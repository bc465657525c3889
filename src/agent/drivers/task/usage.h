#pragma once

#include <functional>
#include <map>

#include "base/time.h"
#include "io/os/files.h"

namespace drover::client {

// What a task has used so far, and what it holds now, in bytes.
struct Counters {
  Duration user_time{};
  Duration system_time{};
  std::int64_t throttled_periods = 0;
  Duration throttled_time{};
  std::int64_t rss = 0;
  std::int64_t cache = 0;
  std::int64_t swap = 0;
  std::int64_t memory = 0;  // All the memory that counts against the task's limit.
  std::int64_t processes = 0;
};

struct Usage {
  Counters now;
  double user_cores = 0;  // The average number of cores kept busy.
  double system_cores = 0;

  [[nodiscard]] double cores() const { return user_cores + system_cores; }
  void add(const Usage& other);
};

struct HostUsage {
  std::map<std::string, Usage> cores;  // By name, as in "cpu0".
  std::int64_t memory_total = 0;
  std::int64_t memory_available = 0;
  std::int64_t memory_free = 0;
  std::filesystem::space_info disk{};
  Duration uptime{};
};

struct Fullness {
  double disk_percent = 0;
  double inode_percent = 0;
};

// Measures the file system that holds `path`. A figure that it does not report is 0.
Fullness measure_fullness(const os::Path& path);

struct Headroom {
  std::int64_t memory_mb = 0;
  std::int64_t disk_mb = 0;
  std::int64_t whole_disk_mb = 0;
};
Headroom measure_headroom(const os::Path& alloc_root);

// Nothing is sampled in the background: each of these blocks for a tenth of a second.
using Sample = std::function<std::map<std::string, Counters>()>;
std::map<std::string, Usage> measure_rates(const Sample& sample);
HostUsage measure_host(const os::Path& alloc_root);

}  // namespace drover::client
