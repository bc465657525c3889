#pragma once
#include "core/cluster/kernel/state.h"

namespace drover::cluster {

// The initial deployment of a new job version, with no identifiers yet. Empty if the version needs
// none. `job` is 0 for a job that does not exist yet.
std::optional<Deployment> propose_deployment(const State& state, Serial job, const model::Job& spec,
                                             Origin origin);

// The part that an allocation of the job's current version takes on in this slot.
model::Trial trial_in(const Deployment* deployment, const SlotKey& slot, Instant now);

}  // namespace drover::cluster
