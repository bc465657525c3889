#pragma once

#include "agent/drivers/driver.h"

namespace drover::client {

// Starts a second shim, with the orders that the task's own was given and another command.
Result<ExecSession> exec_beside_process(const os::Path& shim_program, const LiveRun& run,
                                        const ExecSession::Wish& wish);

}  // namespace drover::client
