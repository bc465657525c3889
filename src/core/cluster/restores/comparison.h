// Readies a restored state, and compares it with the one that it replaces.
#pragma once
#include "core/cluster/kernel/state.h"

namespace drover::cluster {

ReportedAlloc reported_on(const model::Node& node, Uuid id, model::JobKey job, std::string group,
                          std::vector<model::Instance> services);
std::vector<Uuid> eras_of(const State& state);

// No index is used twice, so a blocking query or a check-and-set from before cannot be misled.
Counters counters_after_restore(Counters saved, const Counters& present);

// Holds a state that has just come from a snapshot.
void mark_restored(State& state, Restoration restoration, Instant now);

// Call right after mark_restored(). Carries the catalog over, and notes what the snapshot would
// bring back. `restorer` stays valid if no other management token would be.
void compare_with_outgoing(State& restored, const State& outgoing, const Ref<Token>& restorer);

// During a hold, whether the record was deleted or changed after the snapshot, and has not changed
// since the restore.
bool would_come_back(const Restoration& restoration, const Token& token);
bool would_come_back(const Restoration& restoration, const Policy& policy);
bool would_come_back(const Restoration& restoration, const SealedVariable& variable);
bool would_come_back(const Restoration& restoration, const JobVersion& job);

// For a role, an auth method or a binding rule, each change of which has an index to itself.
bool would_come_back(const Restoration& restoration, const Stamps& of_sign_in);

}  // namespace drover::cluster
