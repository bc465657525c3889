#pragma once

#include "io/os/files.h"
#include "model/node.h"

namespace drover::client {

struct PressureLimits {  // There is pressure with less than this free.
  int memory_mb = 0;
  std::optional<int> disk_mb;  // By default a tenth of the disk, or 1 GiB if that is less.
};

// Blocks. Pressure ends only a tenth above its limit, so that it does not flap.
model::Conditions sense_conditions(const os::Path& state_dir, const os::Path& alloc_root,
                                   const PressureLimits& limits, const model::Conditions& before);

}  // namespace drover::client
