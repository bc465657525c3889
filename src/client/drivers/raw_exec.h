#pragma once

#include "client/shims.h"
#include "model/node.h"

namespace drover::client {

// What all of a node's tasks have in common.
struct Site {
  os::Path alloc_root;
  StringMap environment;  // Inherited by each task.
};

// Readies the task's directory, templates, environment and command. May block on the disk.
tl::expected<Prepared, node::StartFailed> prepare_raw_exec(const node::StartRun& run,
                                                           const Site& site);

}  // namespace drover::client
