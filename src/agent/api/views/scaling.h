// Scaling policies have no records. They are a view of jobs' `scaling` blocks.
#pragma once

#include "agent/api/types/jobs.h"
#include "core/cluster/kernel/state.h"

namespace drover::api {

// The group's `scaling` block with its id, target and indexes. Requires: it has one.
model::Scaling policy_of(const cluster::JobRecord& job, const model::Job& spec,
                         const model::Group& group);
// The job that a policy's id points to, which may have no such policy.
model::Serial job_of_policy(Uuid id);
types::ScalingPolicy policy_view(const model::Scaling& policy);

}  // namespace drover::api
