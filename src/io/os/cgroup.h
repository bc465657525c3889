#pragma once

// Control groups. The shim uses this too. An empty path stands for no group.

#include <cstdint>
#include <string>
#include <string_view>

namespace drover::os {

// On failure, errno says why.
bool make_cgroup(const std::string& path);
bool write_setting(const std::string& file, std::string_view value);
// The number after `key` on a line of the file, or with no key the first. 0 if there is none.
std::int64_t read_counter(const std::string& file, std::string_view key = "");

// Sends SIGKILL to every process in a group of version 2, including any that is being forked.
void kill_cgroup(const std::string& path);
// Removes a group and any groups below it. Returns false while a process remains, and true if the
// group is absent.
bool remove_cgroup(const std::string& path);

}  // namespace drover::os
