#pragma once

#include "base/result.h"
#include "model/node.h"
#include "os/files.h"

namespace drover::client {

// Fills in what the operator left unset in `node`, and the attributes, under Nomad's names. It
// reads only this machine: no cloud metadata service is asked. An empty `interface` means the one
// with the default route.
Result<model::Node> fingerprint(model::Node node, const std::string& interface,
                                const os::Path& alloc_dir);

// The value on the first line of a /proc file that begins with `key`, as in "MemTotal:  123 kB".
std::string proc_field(const os::Path& file, std::string_view key);
std::string host_name();

}  // namespace drover::client
