// Locks on variables, by which programs choose a leader among themselves.
#pragma once

#include <string>

#include "core/cluster/kernel/cluster.h"
#include "model/variable.h"

namespace drover::cluster {

// Ends the locks that are not renewed.
void add_locks(Cluster& cluster);

// Takes the lock, or returns false if another has it. A lock with no id gets one. The variable is
// made if need be, and keeps its items if `variable` has none. Requires: `nonce` is as a Cipher
// needs it.
Result<bool> acquire_lock(Cluster& cluster, const model::Variable& variable, VariableLock lock,
                          std::string_view nonce, Instant now);
// It stores nothing: a new leader gives every lock its whole time again.
Status renew_lock(Cluster& cluster, const SealedVariable& variable, const std::string& id,
                  Instant now);
// False if another has the lock.
Result<bool> release_lock(Cluster& cluster, const SealedVariable& variable, const std::string& id,
                          Instant now);

}  // namespace drover::cluster
