#pragma once

#include <map>

#include "base/time.h"
#include "os/files.h"

namespace drover::client {

struct Usage {
  double cores = 0;  // How many were kept busy.
  std::int64_t memory_bytes = 0;
};

struct HostUsage {
  Usage used;
  std::int64_t memory_total = 0;
  std::filesystem::space_info disk{};
  Duration uptime{};
};

struct Fullness {
  double disk_percent = 0;
  double inode_percent = 0;
};

// Of the file system that holds `path`. Zero for what it does not say.
Fullness measure_fullness(const os::Path& path);

struct Headroom {
  std::int64_t memory_mb = 0;
  std::int64_t disk_mb = 0;
  std::int64_t whole_disk_mb = 0;
};
Headroom measure_headroom(const os::Path& alloc_root);

// Nothing is sampled in the background: each of these blocks for a tenth of a second.
HostUsage measure_host(const os::Path& alloc_root);
// Of all the processes below each task's shim.
std::map<std::string, Usage> measure_tasks(const std::map<std::string, pid_t>& shims);

}  // namespace drover::client
