// Orders to stop.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

// one-stop: every stop that a server orders comes through here. A repeat keeps the first cause,
// and can only bring the end closer.
void order_stop(Cluster& cluster, Alloc alloc, model::Cause cause, model::Urgency urgency,
                bool overrides_budget = false);

// A successor that is on its way out gives its slot back to the one that it stood beside.
void release_original(Cluster& cluster, const Alloc& successor);

}  // namespace drover::cluster
