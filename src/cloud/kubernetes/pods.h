#pragma once

#include "cloud/kubernetes/api.h"
#include "hooks/calls.h"

namespace drover::cloud::kubernetes {

// Evicts or deletes those of the node's pods that are due, and counts in `seen` all that remain.
Status move_pods(Api& api, const hooks::Visit& visit, hooks::Sighting& seen);

}  // namespace drover::cloud::kubernetes
