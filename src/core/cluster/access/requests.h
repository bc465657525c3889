// Requests about policies and tokens, and what a secret entitles its bearer to.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

struct Credential {
  Ref<Token> token;  // Null for one who shows none, and has the policy named "anonymous".
  model::Access access;
};

Result<Credential> credential_for(const State& state, const std::string& secret, Instant now);
Status put_policy(Cluster& cluster, Policy policy, Instant now);
Status delete_policy(Cluster& cluster, const std::string& name, Instant now);

// With an accessor, it changes that token, whose secret and expiry stay.
Result<Ref<Token>> put_token(Cluster& cluster, Token token, Instant now);
Status delete_token(Cluster& cluster, Uuid accessor, Instant now);

// Works once, and again only with the index that its refusal names.
Result<Ref<Token>> bootstrap_acls(Cluster& cluster, std::string secret_digest, Index reset_index,
                                  Instant now);

}  // namespace drover::cluster
