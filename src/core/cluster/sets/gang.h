#pragma once

#include "core/cluster/jobs/plan/plan.h"

namespace drover::cluster {

// One plan for each input, all made on one draft. Either each has every placement that is due, or
// none has any. Requires: the jobs are children of one set.
std::vector<Plan> plan_gang(std::vector<PlanInput> inputs, Random& random);

}  // namespace drover::cluster
