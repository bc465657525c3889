#pragma once

#include "client/start.h"
#include "fetch/request.h"

namespace drover::client {

// Fetches those of the task's artifacts that no earlier run has. Blocks.
Status fetch_artifacts(const Start& start, const os::Path& program, const fetch::Rules& rules);

}  // namespace drover::client
