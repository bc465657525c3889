// Deletes finished records. Slots stay with their job, so collection changes no decision.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

void add_collector(Cluster& cluster);

// Makes advance() delete every finished record, whatever its age.
void collect_garbage(Cluster& cluster);
bool is_collecting(const Cluster& cluster);

// Deletes the job's records. False if the budget ran out first. A set's child is deleted only if
// its set passes `is_doomed`.
bool collect_job(Cluster& cluster, const Ref<JobRecord>& job, std::ptrdiff_t& budget,
                 bool is_doomed = false);

}  // namespace drover::cluster
