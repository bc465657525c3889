#pragma once

// Isolates the tasks of the exec driver. Each function returns false on failure, and errno says
// why.

#include "agent/contracts/shim.h"

namespace drover::shim {

// Continues as process 1 of a new PID namespace, with the same parent. The task's signals then work
// as they do outside, and all its processes die with the shim.
bool become_init();

// For the task's own process: new namespaces, and `launch.root` as its root. If a mount fails,
// `report.detail` names it.
bool isolate(const Launch& launch, Record& report);
// Moves an exec session's process into the namespaces of its task.
bool join_isolation();

// Call bound_capabilities() before the change of user, and keep_only_capabilities() after it.
bool bound_capabilities(std::uint64_t kept);
bool keep_only_capabilities(std::uint64_t kept);

// For any process, and before isolate(): its allocation's network, and its host name.
bool enter_network(const Launch& launch);
// For a task that is not isolated: mounts `launch.mounts` where no other process sees them.
bool cover_files(const Launch& launch, Record& report);

}  // namespace drover::shim
