// A node's taints: those of its operator, its configuration and its condition.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

// All but the NoExecute taint's first coming, which is for the zone to decide.
void follow_condition(const Cluster& cluster, NodeRecord& record,
                      const model::Node* described_before);

// `remove` holds keys, or as in "key:Effect".
Status change_taints(Cluster& cluster, Uuid node, const std::vector<model::Taint>& add,
                     const Strings& remove, Instant now);

}  // namespace drover::cluster
