#pragma once

#include "core/cluster/jobs/plan/plan.h"

namespace drover::cluster {

// The moves that would even the job out over its nodes and its spreads: by allocation, its new
// node. None moves for a tie.
std::map<Uuid, Uuid> choose_moves(const PlanInput& input, Random& random);

}  // namespace drover::cluster
