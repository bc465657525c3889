// Requests about policies and tokens, and what a secret entitles its bearer to.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

struct Credential {
  Ref<Token> token;  // Null for a caller with no token, who gets the policy named "anonymous".
  model::Access access;
};

Result<Credential> credential_for(const State& state, const std::string& secret, Instant now);
Status put_policy(Cluster& cluster, Policy policy, Instant now);
Status delete_policy(Cluster& cluster, const std::string& name, Instant now);

// If `token` has an accessor, updates that token and keeps its secret and expiry.
Result<Ref<Token>> put_token(Cluster& cluster, Token token, Instant now);
Status delete_token(Cluster& cluster, Uuid accessor, Instant now);

// Succeeds once. A later call succeeds only with the `reset_index` that the refusal names.
Result<Ref<Token>> bootstrap_acls(Cluster& cluster, std::string secret_digest, Index reset_index,
                                  Instant now);

}  // namespace drover::cluster
