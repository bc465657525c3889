// Which changes put a job on the agenda. The audit in jobs/scheduler.cpp finds any that is missed.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

void wake_jobs_on_changes(Cluster& cluster);

// Puts the job on the agenda. `trigger` names the evaluation, if its pass needs one.
void wake_job(Cluster& cluster, Serial job, std::string_view trigger);
int rank_of(const State& state, Serial job);

// How many allocations the job has or is to have, whichever is more.
std::size_t size_of(const State& state, const JobRecord& job);

}  // namespace drover::cluster
