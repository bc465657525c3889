// Plans a job that has not been submitted, and changes nothing.
#pragma once
#include "core/cluster/jobs/plan/plan.h"
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

// What registering `spec` would do. It takes as long as that needs.
Plan dry_run(const Cluster& cluster, const model::Job& spec, Instant now);

// The same if that is quick, and otherwise nothing.
std::optional<Plan> quick_dry_run(const Cluster& cluster, const model::Job& spec, Instant now);

}  // namespace drover::cluster
