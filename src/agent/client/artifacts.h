#pragma once

#include "agent/contracts/fetch.h"
#include "agent/drivers/task/start.h"

namespace drover::client {

// Fetches the task's artifacts, except those that an earlier run has fetched. Blocks.
Status fetch_artifacts(const Start& start, const os::Path& program, const fetch::Rules& rules);

}  // namespace drover::client
