#include "agent/client/conditions.h"

#include <fcntl.h>
#include <unistd.h>

#include "agent/drivers/task/usage.h"

namespace drover::client {
namespace {

Status try_writing(const os::Path& file) {
  Status written =
      os::write_all(TRY(os::open_file(file, O_WRONLY | O_CREAT | O_TRUNC)).get(), "probe");
  unlink(file.c_str());
  return written;
}

bool is_short(std::int64_t free, std::int64_t limit, bool was_short) {
  return free < limit + (was_short ? limit / 10 : 0);
}

}  // namespace

model::Conditions sense_conditions(const os::Path& state_dir, const os::Path& alloc_root,
                                   const PressureLimits& limits, const model::Conditions& before) {
  constexpr std::int64_t kEnoughDiskMb = 1024;
  const Status written = try_writing(state_dir / "probe");
  const Headroom free = measure_headroom(alloc_root);
  const std::int64_t disk_limit =
      limits.disk_mb ? *limits.disk_mb : std::min(free.whole_disk_mb / 10, kEnoughDiskMb);
  return {written ? "" : "it cannot write its data folder: " + written.error().message,
          is_short(free.memory_mb, limits.memory_mb, before.memory_pressure),
          is_short(free.disk_mb, disk_limit, before.disk_pressure)};
}

}  // namespace drover::client
