// Orders to stop.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

// one-stop: every stop that a server orders comes through here. A repeat keeps the first cause,
// and can only bring the end closer.
void order_stop(Cluster& cluster, Alloc alloc, model::Cause cause, model::Urgency urgency,
                bool overrides_budget = false);

// Gives a departing successor's slot back to the allocation that it was to replace.
void release_original(Cluster& cluster, const Alloc& successor);

}  // namespace drover::cluster
