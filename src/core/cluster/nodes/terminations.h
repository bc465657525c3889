// How the server acts on a node's termination notice.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

// brake: a terminating node may not take work again, since it would stop every allocation placed
// there, over and over.
Status check_may_reopen(const NodeRecord& record);
void note_termination(Cluster& cluster, Uuid node, std::optional<model::TerminationNotice> notice,
                      Instant now);

}  // namespace drover::cluster
