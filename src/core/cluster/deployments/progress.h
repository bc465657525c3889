#pragma once

#include "core/cluster/jobs/plan/plan.h"

namespace drover::cluster {

// Adds to the plan the health of the deployment's allocations, and then the deployment's new state.
// `allocs` include the plan's placements, and `slots` has each group's slot count.
void review_deployment(const PlanInput& input, const Refs<Alloc>& allocs, const Counts& slots,
                       Plan& plan);

// How many of the group's canaries could be promoted now.
int ready_canaries(const Deployment& deployment, const Refs<Alloc>& allocs,
                   const model::Group& group);

std::string_view name_of(DeploymentStatus status);
// Nomad's StatusDescription.
std::string describe(const Deployment& deployment);

}  // namespace drover::cluster
