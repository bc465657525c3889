#pragma once

// Version 2 control groups, used only to find and kill a task's processes. The shim uses this too.

#include <string>

namespace drover::os {

// Sends SIGKILL to every process in the group, including any that is being forked.
void kill_cgroup(const std::string& path);
// With any groups below it. False while a process remains; true if it is absent.
bool remove_cgroup(const std::string& path);

}  // namespace drover::os
