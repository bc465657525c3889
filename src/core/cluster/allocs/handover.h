#pragma once
#include "core/cluster/kernel/state.h"

namespace drover::cluster {

// The allocation on another node that has yet to copy the ended `donor`'s disk; null if none. Until
// that allocation starts, the donor's node must keep the files and does not count as drained.
Ref<Alloc> awaited_heir(const State& state, const Alloc& donor);
// An allocation that has yet to copy a disk from this node, and so keeps its drain from completing;
// null if none.
Ref<Alloc> heir_holding_drain(const State& state, const NodeRecord& record, Instant now);

// keeps-data: whether a later allocation of its slot may yet take over this ended one's disk.
bool is_disk_wanted(const State& state, const Alloc& donor);

// How many of a slot's earlier allocations a new one searches for a disk to take over.
constexpr std::size_t kMostDonors = 16;

}  // namespace drover::cluster
