// Requests to drain a node. The moves themselves are planned in jobs/plan/moves.cpp.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

Status drain_node(Cluster& cluster, Uuid node, const DrainSpec& spec, Instant now);
void begin_drain(Cluster& cluster, NodeRecord record, DrainSpec spec);
Status cancel_drain(Cluster& cluster, Uuid node, bool make_eligible, const StringMap& meta,
                    Instant now);

}  // namespace drover::cluster
