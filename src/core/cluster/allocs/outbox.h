// What nodes are told.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

// What a node is to hear of one allocation. model::Orders says what each means.
enum class OrderKind : std::uint8_t { kAssign, kAbandon, kHurry, kForget, kRecorded, kKept };

void add_outbox(Cluster& cluster);

// Starts sending orders to the node. The first are sent even if empty, since the node waits for
// them.
void open_outbox(Cluster& cluster, Uuid node);
void close_outbox(Cluster& cluster, Uuid node);

// A node that is away is told nothing, since it is told everything when it returns.
void tell(Cluster& cluster, Uuid node, Uuid alloc, OrderKind word);

// Stores the allocation, and has its node told.
Ref<Alloc> put_and_order(Cluster& cluster, Alloc alloc);

// The allocation that must end before this one is sent to its node; null if none.
Ref<Alloc> awaited_predecessor(const State& state, const Alloc& alloc);

}  // namespace drover::cluster
