// What an allocation's end means for its slot.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

// Records the end, with what it means for its slot and for the allocations that wait for it.
void end_alloc(Cluster& cluster, Alloc alloc, model::Outcome outcome,
               model::Mishap mishap = model::Mishap::kNone);

// Whether the allocation's own end says how its slot stands.
bool speaks_for_slot(const State& state, const Alloc& alloc);

// Whether that end says how the slot stands. Success counts even if an order to stop was on its
// way, but a failure by then is not charged.
bool settles_slot(const State& state, const Alloc& alloc, model::Outcome outcome);
void settle_slot(Cluster& cluster, Alloc& alloc, model::Outcome outcome, bool may_retry);

// brake: false if the group's policy allows no more.
bool charge_retry(Cluster& cluster, Slot& slot, Alloc& alloc);

// Lets their nodes collect those that were kept for their disks, and need no longer be.
void release_disks(Cluster& cluster, const Refs<Alloc>& allocs);

}  // namespace drover::cluster
