// What a pod's end means for its Job.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

// Counts the end of a pod towards its Job's limits. Any other member's end changes nothing here.
void count_pod_end(Cluster& cluster, const JobRecord& job, const Alloc& ended);

}  // namespace drover::cluster
