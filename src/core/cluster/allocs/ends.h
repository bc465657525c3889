// What an allocation's end means for its slot.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

// Records the end, with what it means for its slot and for the allocations that wait for it.
void end_alloc(Cluster& cluster, Alloc alloc, model::Outcome outcome,
               model::Mishap mishap = model::Mishap::kNone);

// Whether the allocation's end may determine its slot's state.
bool speaks_for_slot(const State& state, const Alloc& alloc);

// Whether this outcome determines the slot's state. A success counts even if a stop had been
// ordered, but a failure after that order is not charged.
bool settles_slot(const State& state, const Alloc& alloc, model::Outcome outcome);
void settle_slot(Cluster& cluster, Alloc& alloc, model::Outcome outcome, bool may_retry);

// brake: charges a retry to the slot. False if the group's policy allows no more.
bool charge_retry(Cluster& cluster, Slot& slot, Alloc& alloc);

// Lets nodes collect the allocations that were kept for their disks and are no longer needed.
void release_disks(Cluster& cluster, const Refs<Alloc>& allocs);

}  // namespace drover::cluster
