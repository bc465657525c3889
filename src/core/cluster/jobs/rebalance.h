// Requests to even a job out. The moves themselves are planned in jobs/plan/moves.cpp.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

using Moves = std::map<Uuid, Uuid>;  // By allocation, its new node.

// Returns how many allocations it will move. It is the two below in one.
Result<std::size_t> rebalance_job(Cluster& cluster, const model::JobKey& key, Instant now);
Result<Moves> choose_rebalance(Cluster& cluster, const model::JobKey& key, Instant now);

// They may have been chosen on a copy. One that no longer fits is called off when its turn comes.
Result<std::size_t> begin_rebalance(Cluster& cluster, const model::JobKey& key, const Moves& moves,
                                    Instant now);

}  // namespace drover::cluster
