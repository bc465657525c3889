// What nodes report.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

void node_reported(Cluster& cluster, Uuid node, const std::vector<model::Report>& reports,
                   Instant now);
void apply_report(Cluster& cluster, Uuid node, const model::Report& report);

}  // namespace drover::cluster
