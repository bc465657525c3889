#pragma once

#include "agent/contracts/fetch.h"
#include "agent/drivers/task/start.h"

namespace drover::client {

// Fetches those of the task's artifacts that no earlier run has. Blocks.
Status fetch_artifacts(const Start& start, const os::Path& program, const fetch::Rules& rules);

}  // namespace drover::client
