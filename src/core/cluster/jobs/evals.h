// Keeps evaluations, which record the passes over a job for people and for Nomad's command line.
#pragma once
#include "core/cluster/jobs/plan/plan.h"
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

Ref<Eval> open_eval(Cluster& cluster, const JobRecord& job, std::string_view trigger,
                    std::optional<Instant> wait_until = {});

// The evaluation that records this pass. Unset if the pass has nothing to record.
Uuid eval_for(Cluster& cluster, const JobRecord& job, const Plan& plan, std::string_view trigger);

// A job with work that does not fit has exactly one blocked evaluation, which says why.
void close_evals(Cluster& cluster, const JobRecord& job, const Plan& plan);

}  // namespace drover::cluster
