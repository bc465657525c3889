// Requests about auth methods and binding rules.
#pragma once

#include <string>

#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

Result<Ref<AuthMethod>> put_auth_method(Cluster& cluster, AuthMethod method, Instant now);
// Its rules go with it, or a later method of that name would inherit them.
Status delete_auth_method(Cluster& cluster, const std::string& name, Instant now);

// If `rule` has an id, updates that rule. Requires: its selector has been checked.
Result<Ref<BindingRule>> put_binding_rule(Cluster& cluster, BindingRule rule, Instant now);
Status delete_binding_rule(Cluster& cluster, Uuid id, Instant now);

}  // namespace drover::cluster
