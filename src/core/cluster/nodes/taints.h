// A node's taints: those of its operator, its configuration and its condition.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

// Updates the automatic taints from the node's condition. The zone's rate limit, not this function,
// decides when the NoExecute taint is first added.
void follow_condition(const Cluster& cluster, NodeRecord& record,
                      const model::Node* described_before);

// Each item of `remove` is a key, or a key and an effect as in "key:Effect".
Status change_taints(Cluster& cluster, Uuid node, const std::vector<model::Taint>& add,
                     const Strings& remove, Instant now);

}  // namespace drover::cluster
