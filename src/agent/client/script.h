#pragma once

#include "agent/drivers/driver.h"

namespace drover::client {

constexpr std::size_t kMaxCheckOutput = 4096;

// Runs a command beside a task, and judges it as a check: 0 passes, 1 warns. Blocks until it has
// ended, `timeout` has passed or `called_off` is raised.
node::CheckResult run_script(const Driver& driver, const LiveRun& run, const Strings& command,
                             Duration timeout, const os::Flag& called_off);

}  // namespace drover::client
