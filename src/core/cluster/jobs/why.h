// Why a job waits.
#pragma once
#include "core/cluster/jobs/plan/plan.h"
#include "core/cluster/kernel/explainer.h"

namespace drover::cluster {

Explanation explanation_of(const Explainer& explainer, const JobRecord& job);
Plan foresee_briefly(const Explainer& explainer, const JobRecord& job, const Explain& explain);

// Adds only the waits of the allocations that `is_asked` accepts, or all if that is unset.
void add_waits_of_plan(const Explainer& explainer, const JobRecord& job,
                       const std::function<bool(const Alloc&)>& is_asked, Reasons& reasons);

}  // namespace drover::cluster
