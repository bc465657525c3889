#pragma once

#include "agent/drivers/driver.h"

namespace drover::client {

// Starts a second shim that runs another command with the same Launch settings as the task.
Result<ExecSession> exec_beside_process(const os::Path& shim_program, const LiveRun& run,
                                        const ExecSession::Wish& wish);

}  // namespace drover::client
