// Requests about policies, roles and tokens.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

Status put_policy(Cluster& cluster, Policy policy, Instant now);
Status delete_policy(Cluster& cluster, const std::string& name, Instant now);

// If `role` has an id, updates that role.
Result<Ref<AclRole>> put_role(Cluster& cluster, AclRole role, Instant now);
Status delete_role(Cluster& cluster, Uuid id, Instant now);

// If `token` has an accessor, updates that token and keeps its secret and expiry.
Result<Ref<Token>> put_token(Cluster& cluster, Token token, Instant now);
Status delete_token(Cluster& cluster, Uuid accessor, Instant now);

// Succeeds once. A later call succeeds only with the `reset_index` that the refusal names.
Result<Ref<Token>> bootstrap_acls(Cluster& cluster, std::string secret_digest, Index reset_index,
                                  Instant now);

}  // namespace drover::cluster
