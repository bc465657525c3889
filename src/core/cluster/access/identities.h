// What a task's identity says, and whom one stands for.
#pragma once

#include <string>

#include "base/json.h"
#include "core/cluster/kernel/state.h"
#include "model/settings.h"

namespace drover::cluster {

struct IdentityRequest {
  Uuid node;  // The node that asks.
  Uuid alloc;
  std::string task;
  std::string name;
  Uuid token_id;
};

// The claims to sign. A node gets only those of its own allocations, and only until they end.
Result<JsonObject> claims_for(const State& state, const model::ServerConfig& config,
                              const IdentityRequest& request, Instant now);

struct Bearer {
  Uuid alloc;
  model::Workload workload;
};

// Fails unless the keyring has signed the token, and both it and its allocation last.
Result<Bearer> bearer_of(const State& state, const std::string& token, Instant now);

}  // namespace drover::cluster
