// Notices when a node that is down or draining has become empty.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

void add_node_reviews(Cluster& cluster);

}  // namespace drover::cluster
