#pragma once

#include "agent/contracts/shim.h"

namespace drover::shim {

// Runs one command beside a task, and kills all that it started when it exits, when the task does,
// or when the agent hangs up.
void run_exec_session(const Launch& launch);

}  // namespace drover::shim
