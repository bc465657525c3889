#pragma once

#include "core/cluster/kernel/state.h"
#include "core/cluster/placement/placer.h"

namespace drover::cluster {

// The words for the waits that a plan decides on.

model::Reason awaits_loss(const NodeRecord& host, const Alloc& alloc, Instant lost_at);
// The command that declares the node gone, so that its work is given up at once.
std::string release_command(const NodeRecord& host);
// For a slot that has failed, for now or for good.
model::Reason awaits_retry(const model::Job& spec, const Slot& slot, const Alloc* holder);
model::Reason awaits_exit(const model::Job& spec, const Alloc& leaving);
// `outdated` is an allocation that keeps running because its successor has no room, or null.
model::Reason awaits_place(const State& state, Placer& placer, const model::Job& spec,
                           const PlacementFailure& failure, const Alloc* outdated);

}  // namespace drover::cluster
