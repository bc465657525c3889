#pragma once

#include <sys/types.h>

#include "shim/contract.h"

namespace drover::shim {

// Starts the task's main process with these descriptors as its output, and returns once it has
// been executed. On failure returns -1, and says why in `record`. Clears `launch.cgroup` if the
// task runs without one.
pid_t spawn_task(Launch& launch, int out, int err, Record& record);

}  // namespace drover::shim
