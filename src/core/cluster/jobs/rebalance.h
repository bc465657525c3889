// Requests to even a job out. The moves themselves are planned in jobs/plan/moves.cpp.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

using Moves = std::map<Uuid, Uuid>;  // By allocation, its new node.

// Calls choose_rebalance() and begin_rebalance(). Returns how many allocations will move.
Result<std::size_t> rebalance_job(Cluster& cluster, const model::JobKey& key, Instant now);
Result<Moves> choose_rebalance(Cluster& cluster, const model::JobKey& key, Instant now);

// `moves` may have been chosen on a copy of the state. A move that no longer fits is cancelled when
// its turn comes.
Result<std::size_t> begin_rebalance(Cluster& cluster, const model::JobKey& key, const Moves& moves,
                                    Instant now);

}  // namespace drover::cluster
