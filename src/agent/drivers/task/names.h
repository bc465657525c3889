// A task's host name, and the files by which it looks up names.
#pragma once

#include "agent/contracts/shim.h"
#include "agent/drivers/task/start.h"

namespace drover::client {

// Empty if the group sets none.
Result<std::string> host_name_of(const Start& start);

// The task's resolver: the node's, then `own`, and then the group's or else a CNI plugin's, each
// over the last.
model::Dns resolver_of(const Start& start, const model::Dns& own = {});

struct NameFile {
  os::Path source;
  std::string target;
};
// The /etc/resolv.conf and /etc/hosts to mount, as far as the task needs its own. Each of
// `extra_hosts` is "NAME:ADDRESS".
Result<std::vector<NameFile>> name_files_of(const Start& start, const std::string& host_name,
                                            const model::Dns& own = {},
                                            const Strings& extra_hosts = {});

// The host name and those files, for a process.
Status add_names(const Start& start, shim::Launch& launch);

}  // namespace drover::client
