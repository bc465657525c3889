// The checks of a submitted job that need the cluster's state.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

Status check_takes_jobs(const Cluster& cluster);

// Whether the job's namespace and node pool exist.
Status check_scopes(const State& state, const model::Job& spec);

// Checks that the job may replace any job of the same name, and that its schedule has a launch
// left.
Status check_kind(const State& state, const model::Job& spec, Instant now);

// Names each grace that an eligible node would cut short, and each setting that would be ignored.
Strings warnings_for(const Cluster& cluster, const model::Job& spec);

}  // namespace drover::cluster
