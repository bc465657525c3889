#pragma once

#include "io/os/files.h"
#include "model/node.h"

namespace drover::client {

struct PressureLimits {  // The node is under pressure when less than these amounts are free.
  int memory_mb = 0;
  std::optional<int> disk_mb;  // By default a tenth of the disk, or 1 GiB if that is less.
};

// Measures memory and disk pressure. Blocks. To avoid flapping, pressure ends only once the free
// amount is a tenth above its limit.
model::Conditions sense_conditions(const os::Path& state_dir, const os::Path& alloc_root,
                                   const PressureLimits& limits, const model::Conditions& before);

}  // namespace drover::client
