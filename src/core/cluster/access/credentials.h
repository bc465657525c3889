// What a secret entitles its bearer to.
#pragma once

#include <optional>
#include <string>

#include "core/cluster/kernel/state.h"

namespace drover::cluster {

struct Credential {
  // A caller with neither a token nor an identity gets the policy named "anonymous".
  Ref<Token> token;
  std::optional<model::Workload> workload;
  Uuid alloc;  // The workload's.
  Strings policies;
  model::Access access;
};

// The secret is a token's, or a task's identity.
Result<Credential> credential_for(const State& state, const std::string& secret, Instant now);
// What a task may do, by default and by the policies that are bound to it.
Credential credential_of(const State& state, const model::Workload& task);

}  // namespace drover::cluster
