#pragma once
#include "core/cluster/kernel/state.h"

namespace drover::cluster {

// The deployment that a new version of a job begins with, but for its names. Empty if it has none.
// `job` is 0 for one that does not exist yet.
std::optional<Deployment> propose_deployment(const State& state, Serial job, const model::Job& spec,
                                             Origin origin);

// The part that an allocation of the job's current version takes on in this slot.
model::Trial trial_in(const Deployment* deployment, const SlotKey& slot, Instant now);

}  // namespace drover::cluster
