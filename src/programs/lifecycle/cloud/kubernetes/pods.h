#pragma once

#include "core/hooks/calls.h"
#include "programs/lifecycle/cloud/kubernetes/api.h"

namespace drover::cloud::kubernetes {

// Evicts or deletes those of the node's pods that are due, and counts in `seen` all that remain.
Status move_pods(Api& api, const hooks::NodeRequest& request, hooks::NodeStatus& seen);

}  // namespace drover::cloud::kubernetes
