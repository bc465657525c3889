// Follows what nodes' templates read, and tells them of each change to it.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

void add_catalog(Cluster& cluster);

// Notes what the allocation's templates read. `alloc` is null if the state has no record of it.
void note_queries(Cluster& cluster, Uuid node, const model::Report& report, const Alloc* alloc);
void forget_queries(Cluster& cluster, Uuid node);

// silence: during a hold no query is answered until every node has reported, since an instance that
// none has reported may still exist.
void set_all_reported(Cluster& cluster, bool have_all_reported);

}  // namespace drover::cluster
