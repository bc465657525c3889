// What follows from a node's word that its machine is ending.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

// brake: its node would stop whatever was placed there, over and over.
Status check_may_reopen(const NodeRecord& record);
void note_termination(Cluster& cluster, Uuid node, std::optional<model::TerminationNotice> notice,
                      Instant now);

}  // namespace drover::cluster
