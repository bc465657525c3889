// Stores deployments, with what follows from each change of their state.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

// The last deployment of the job's current version; null if that has none.
Ref<Deployment> deployment_of(const State& state, Serial job);
Ref<Deployment> active_deployment(const State& state, Serial job);
void begin_deployment(Cluster& cluster, const JobVersion& version, Origin origin);
void retry_deployment(Cluster& cluster, const JobRecord& job);

// Stores the deployment. Returns the version that the job was rolled back to, if any.
std::optional<std::uint64_t> put_deployment(Cluster& cluster, Deployment next, bool rolls_back);
void put_stability(Cluster& cluster, JobRecord job, Serial version, bool is_stable);
void put_verdict(Cluster& cluster, Alloc alloc, bool is_healthy);

}  // namespace drover::cluster
