#pragma once

#include "core/cluster/jobs/plan/plan.h"

namespace drover::cluster {

// Judges the allocations of the job's deployment, and then the deployment, into the plan. `allocs`
// include those that it places, and `slots` says how many each group has.
void review_deployment(const PlanInput& input, const Refs<Alloc>& allocs, const Counts& slots,
                       Plan& plan);

// How many of the group's canaries could be promoted now.
int ready_canaries(const Deployment& deployment, const Refs<Alloc>& allocs,
                   const model::Group& group);

std::string_view name_of(DeploymentStatus status);
// Nomad's StatusDescription.
std::string describe(const Deployment& deployment);

}  // namespace drover::cluster
