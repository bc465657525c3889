// Deletes records that have come to an end. Slots stay with their job, so this changes no decision.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

void add_collector(Cluster& cluster);

// Has advance() delete all that has come to an end, whatever its age.
void collect_garbage(Cluster& cluster);
bool is_collecting(const Cluster& cluster);

// False if the budget ran out first. A set's child goes only when its set has doomed it.
bool collect_job(Cluster& cluster, const Ref<JobRecord>& job, std::ptrdiff_t& budget,
                 bool is_doomed = false);

}  // namespace drover::cluster
