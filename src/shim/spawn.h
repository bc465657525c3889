#pragma once

#include <sys/types.h>

#include "shim/contract.h"

namespace drover::shim {

// Starts the task's main process, or a visit's, with these descriptors as its output, and returns
// once it has been executed. On failure returns -1, and says why in `record`. Its cgroups must
// exist.
pid_t spawn_task(const Launch& launch, int out, int err, Record& record);

}  // namespace drover::shim
