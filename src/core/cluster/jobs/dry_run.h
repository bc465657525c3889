// Plans a job that has not been submitted, and changes nothing.
#pragma once
#include "core/cluster/jobs/plan/plan.h"
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

// What registering `spec` would do. The call has no time limit.
Plan dry_run(const Cluster& cluster, const model::Job& spec, Instant now);

// Like dry_run(), but returns nothing if the plan would be slow to make.
std::optional<Plan> quick_dry_run(const Cluster& cluster, const model::Job& spec, Instant now);

}  // namespace drover::cluster
