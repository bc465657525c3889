#pragma once

#include <functional>

#include "io/os/files.h"

namespace drover::netlink {

// Makes a network namespace that lasts until remove_namespace(), by mounting it on the file `path`.
// `furnish` runs inside it.
Status make_namespace(const os::Path& path, const std::function<Status()>& furnish);
// False after a reboot, which leaves a plain file.
bool is_namespace(const os::Path& path);
void remove_namespace(const os::Path& path);

// Writes a file under /proc/sys/net, for the namespace of the calling thread.
Status set_sysctl(const std::string& name, std::string_view value);

}  // namespace drover::netlink
