// Requests about job sets.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

// Requires: each spec is valid. An existing set may change only as JobSet allows.
Status check_sets(const State& state, const std::vector<model::JobSet>& specs);
Status check_unowned(const State& state, const model::JobKey& key);
Status register_sets(Cluster& cluster, std::vector<model::JobSet> specs, Instant now);
Status suspend_set(Cluster& cluster, const model::JobKey& key, bool suspends, Instant now);

// Hides the set at once, and returns its uid. Its records are erased once its members have ended.
Result<Uuid> delete_set(Cluster& cluster, const model::JobKey& key, model::Urgency urgency,
                        Instant now);

}  // namespace drover::cluster
