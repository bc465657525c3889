#include "core/cluster/access/credentials.h"

#include <set>

#include "base/digest.h"
#include "core/cluster/access/identities.h"
#include "core/cluster/restores/comparison.h"
#include "model/variable.h"

namespace drover::cluster {
namespace {

// Until a restore is confirmed, the rules from just before it hold. Null if there is no such
// policy.
Ref<Policy> in_force(const State& state, Ref<Policy> policy) {
  const Ref<Restoration> restoration = state.restoration();
  if (policy == nullptr || restoration == nullptr || !would_come_back(*restoration, *policy))
    return policy;
  const Policy* outgoing = lookup(restoration->outgoing->policies, policy->name);
  return outgoing == nullptr ? nullptr : Ref<Policy>(restoration, outgoing);
}

void grant(const State& state, const Strings& policies, Credential& credential) {
  for (const std::string& name : policies) {
    credential.policies.push_back(name);
    if (const Ref<Policy> policy = in_force(state, state.policy(name)))
      credential.access.add({policy, &policy->rules});
  }
}

Result<Credential> credential_of_token(const State& state, const std::string& secret, Instant now) {
  Credential credential{.token = state.token_with_digest(digest("SHA256", secret))};
  const Ref<Restoration> restoration = state.restoration();
  if (credential.token == nullptr || credential.token->type == TokenType::kJoin)
    return fail(Error::Code::kForbidden, "Permission denied: ACL token not found");
  const Token& token = *credential.token;
  if (token.has_expired(now))
    return fail(Error::Code::kForbidden, "Permission denied: ACL token expired");
  if (restoration != nullptr && would_come_back(*restoration, token))
    return fail(Error::Code::kForbidden,
                "Permission denied: this ACL token was deleted or changed after the restored "
                "snapshot, and works only once the restore is confirmed");
  if (token.type == TokenType::kManagement) credential.access = model::Access::to_everything();
  std::set<std::string> policies(token.policies.begin(), token.policies.end());
  for (const Uuid id : token.roles) {
    const Ref<AclRole> role = state.role(id);
    if (role != nullptr && (restoration == nullptr || !would_come_back(*restoration, role->stamps)))
      policies.insert(role->policies.begin(), role->policies.end());
  }
  grant(state, {policies.begin(), policies.end()}, credential);
  return credential;
}

}  // namespace

Result<Credential> credential_for(const State& state, const std::string& secret, Instant now) {
  if (secret.empty()) {
    Credential anonymous;
    grant(state, {"anonymous"}, anonymous);
    return anonymous;
  }
  if (!contains(secret, ".")) return credential_of_token(state, secret, now);
  const Result<Bearer> bearer = bearer_of(state, secret, now);
  if (!bearer)
    return fail(Error::Code::kForbidden, "Permission denied: the identity is refused, since {}",
                bearer.error().message);
  Credential credential = credential_of(state, bearer->workload);
  credential.alloc = bearer->alloc;
  return credential;
}

Credential credential_of(const State& state, const model::Workload& task) {
  Credential credential{.workload = task};
  const auto own = std::make_shared<std::vector<model::Rule>>();
  for (const std::string& path : model::own_paths(task)) {
    // A name with a star would be read as a pattern, and no variable's path has one.
    if (!contains(path, "*"))
      own->push_back(
          {model::Domain::kVariables, model::variable_subject(task.namespace_, path), {"read"}});
  }
  credential.access.add(own);
  for (const Ref<Policy>& stored : state.policies_bound_to(task)) {
    const Ref<Policy> policy = in_force(state, stored);
    if (policy != nullptr && policy->workload == stored->workload)
      grant(state, {policy->name}, credential);
  }
  return credential;
}

}  // namespace drover::cluster
