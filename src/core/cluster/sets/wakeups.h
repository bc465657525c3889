// Which changes concern a job set, and what follows from them at once.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

void add_sets(Cluster& cluster);
void wake_set(Cluster& cluster, Serial set);
void wake_unplaced_children(Cluster& cluster, Serial set);

}  // namespace drover::cluster
