#pragma once

// The exec driver's walls. Each function returns false on failure, and errno says why.

#include "agent/contracts/shim.h"

namespace drover::shim {

// Goes on as process 1 of a new PID namespace, with the same parent. So the task's signals work as
// they do outside, and all of it dies with its shim.
bool become_init();

// For the task's own process: new namespaces, and `launch.root` as its root. If a mount fails,
// `report.detail` names it.
bool isolate(const Launch& launch, Record& report);
// An exec session's process joins those of its task.
bool join_isolation();

// One before the change of user, and the other after it.
bool bound_capabilities(std::uint64_t kept);
bool keep_only_capabilities(std::uint64_t kept);

}  // namespace drover::shim
