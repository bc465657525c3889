#pragma once

#include <sys/types.h>

#include "agent/contracts/shim.h"

namespace drover::shim {

// Starts the task's main process, or a session's, with these descriptors as its output, and returns
// once it has been executed. On failure returns -1, and says why in `record`. Its cgroups must
// exist.
pid_t spawn_task(const Launch& launch, int out, int err, Record& record);

}  // namespace drover::shim
