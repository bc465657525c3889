// Writes what a plan has decided into the state.
#pragma once
#include "core/cluster/jobs/plan/plan.h"
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

void apply_plan(Cluster& cluster, const Plan& plan, const JobRecord& job, Uuid eval);

}  // namespace drover::cluster
