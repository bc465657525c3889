#pragma once
#include "core/cluster/kernel/state.h"

namespace drover::cluster {

// The allocation on another node that has yet to copy this ended one's disk; null if none. Until it
// has started, the donor's node must keep the files, and must not be called drained.
Ref<Alloc> awaited_heir(const State& state, const Alloc& donor);
// One that keeps the node's drain from completing; null if none.
Ref<Alloc> heir_holding_drain(const State& state, const NodeRecord& record, Instant now);

// keeps-data: whether a later allocation of its slot may yet take over this ended one's disk.
bool is_disk_wanted(const State& state, const Alloc& donor);

// How many of a slot's allocations an heir looks through for the disk.
constexpr std::size_t kMostDonors = 16;

}  // namespace drover::cluster
