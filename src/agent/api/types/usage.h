// What a node and its tasks use.
#pragma once

#include "base/json_type.h"

namespace drover::api::types {

JSON_TYPE(CpuStats,
  (double, Percent),
  (double, UserMode),
  (double, SystemMode),
  (double, TotalTicks),
  (std::int64_t, ThrottledPeriods),
  (Duration, ThrottledTime),
  (Strings, Measured));

JSON_TYPE(MemoryStats,
  (std::int64_t, RSS),
  (std::int64_t, Cache),
  (std::int64_t, Swap),
  (std::int64_t, Usage),
  (Strings, Measured));

JSON_TYPE(ResourceUsage,
  (types::CpuStats, CpuStats),
  (types::MemoryStats, MemoryStats),
  (std::int64_t, Processes));

JSON_TYPE(TaskUsage,
  (types::ResourceUsage, ResourceUsage),
  (Instant, Timestamp));

JSON_TYPE(AllocUsage,
  (types::ResourceUsage, ResourceUsage),
  (Keyed<TaskUsage>, Tasks),
  (Instant, Timestamp));

JSON_TYPE(CoreUsage,
  (std::string, CPU),
  (double, User),
  (double, System),
  (double, Idle),
  (double, Total),
  (double, TotalPercent),
  (double, TotalTicks));

JSON_TYPE(HostMemory,
  (std::int64_t, Total),
  (std::int64_t, Used),
  (std::int64_t, Available),
  (std::int64_t, Free));

JSON_TYPE(DiskUsage,
  (std::string, Device),
  (std::string, Mountpoint),
  (std::uint64_t, Size),
  (std::uint64_t, Used),
  (std::uint64_t, Available),
  (double, UsedPercent),
  (double, InodesUsedPercent));

JSON_TYPE(HostUsage,
  (std::vector<CoreUsage>, CPU),
  (double, CPUTicksConsumed),
  (HostMemory, Memory),
  (DiskUsage, AllocDirStats),
  (std::vector<DiskUsage>, DiskStats),
  // The uptime is in seconds.
  (std::int64_t, Uptime),
  (Instant, Timestamp));

}  // namespace drover::api::types
