#pragma once

#include "core/cluster/jobs/plan/plan.h"
#include "core/cluster/kernel/state.h"

namespace drover::cluster {

// The jobs launched by any job of this name, including purged ones.
Refs<JobRecord> children_of(const State& state, const model::JobKey& parent);
// The child that keeps a job with `prohibit_overlap` from launching; null if none does.
Ref<JobRecord> overlapping_child(const State& state, const model::Job& parent);
// The plan for a periodic or parameterized job, which has no allocations.
Plan plan_launch(const PlanInput& input);

}  // namespace drover::cluster
