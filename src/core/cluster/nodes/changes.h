// The one way in which the record of a node is changed.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

Result<NodeRecord> visible_node(const State& state, Uuid id);
void put_node(Cluster& cluster, NodeRecord record, std::string event);

}  // namespace drover::cluster
