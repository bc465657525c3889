#pragma once

#include "core/cluster/jobs/plan/plan.h"

namespace drover::cluster {

// The moves that would even out the job over its nodes and spreads, as each allocation's new node.
// An allocation does not move to a node that is only as good.
std::map<Uuid, Uuid> choose_moves(const PlanInput& input, Random& random);

}  // namespace drover::cluster
