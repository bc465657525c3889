#pragma once

#include "client/drivers/driver.h"

namespace drover::client {

// Starts a second shim, with the orders that the task's own was given and another command.
Result<Visit> visit_process(const os::Path& shim_program, const LiveRun& run,
                            const Visit::Wish& wish);

}  // namespace drover::client
