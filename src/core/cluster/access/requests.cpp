#include "core/cluster/access/requests.h"

namespace drover::cluster {
namespace {

constexpr std::size_t kLongestText = 256;

// contained: every request of a token looks at all its policies, and at those of its roles.
constexpr std::size_t kMostPolicies = 1000;
constexpr std::size_t kMostRoles = 100;
constexpr std::size_t kMostPoliciesOfRole = 100;

Status check_binding(const model::Workload& workload) {
  if (contains(workload.namespace_, "*"))
    return invalid("a policy is bound to one namespace, which cannot be a pattern");
  if (!workload.job.empty() && workload.namespace_.empty())
    return invalid("namespace must be set to set job ID");
  if (!workload.group.empty() && workload.job.empty())
    return invalid("job ID must be set to set group");
  if (!workload.task.empty() && workload.group.empty())
    return invalid("group must be set to set task");
  return {};
}

Status check_token(const Token& token) {
  const std::size_t count = token.policies.size() + token.roles.size();
  if (token.name.size() > kLongestText) return invalid("token name longer than {}", kLongestText);
  if (token.type == TokenType::kClient && count == 0)
    return invalid("client token missing policies or roles");
  if (token.type != TokenType::kClient && count > 0)
    return invalid("management token cannot be associated with policies or roles");
  if (token.policies.size() > kMostPolicies || token.roles.size() > kMostRoles)
    return invalid("a token has at most {} policies and {} roles", kMostPolicies, kMostRoles);
  for (const std::string& name : token.policies) TRY(model::check_scope_name(name));
  return token.pins.node_pool.empty() ? Status() : model::check_scope_name(token.pins.node_pool);
}

}  // namespace

Status put_policy(Cluster& cluster, Policy policy, Instant now) {
  TRY(model::check_scope_name(policy.name));
  TRY(check_binding(policy.workload));
  if (policy.name == "self") return invalid("a policy cannot be named \"self\"");
  if (policy.description.size() > kLongestText)
    return invalid("description longer than {}", kLongestText);
  if (const Ref<Policy> known = cluster.state().policy(policy.name)) {
    policy.serial = known->serial;
    policy.stamps = known->stamps;
  }
  cluster.begin_step(now);
  cluster.put(std::move(policy));
  return {};
}

Status delete_policy(Cluster& cluster, const std::string& name, Instant now) {
  const Ref<Policy> known = cluster.state().policy(name);
  if (known == nullptr) return not_found("ACL policy not found");
  cluster.begin_step(now);
  cluster.erase(known);
  return {};
}

Result<Ref<AclRole>> put_role(Cluster& cluster, AclRole role, Instant now) {
  const State& state = cluster.state();
  TRY(model::check_scope_name(role.name));
  if (role.description.size() > kLongestText)
    return invalid("description longer than {}", kLongestText);
  if (role.policies.empty()) return invalid("at least one policy should be specified");
  if (role.policies.size() > kMostPoliciesOfRole)
    return invalid("a role has at most {} policies", kMostPoliciesOfRole);
  std::set<std::string> seen;
  std::erase_if(role.policies, [&](const std::string& name) { return !seen.insert(name).second; });
  for (const std::string& name : role.policies) {
    if (state.policy(name) == nullptr) return invalid("cannot find policy {}", quote(name));
  }
  if (const Ref<AclRole> same = state.role_named(role.name); same != nullptr && same->id != role.id)
    return invalid("role with name {} already exists", role.name);
  if (role.id) {
    const Ref<AclRole> known = state.role(role.id);
    if (known == nullptr) return invalid("cannot find role {}", role.id.text());
    role.serial = known->serial;
    role.stamps = known->stamps;
  } else {
    role.id = Uuid::generate(cluster.random());
  }
  cluster.begin_step(now);
  return cluster.put(std::move(role));
}

Status delete_role(Cluster& cluster, Uuid id, Instant now) {
  const Ref<AclRole> known = cluster.state().role(id);
  if (known == nullptr) return not_found("ACL role not found");
  cluster.begin_step(now);
  cluster.erase(known);
  return {};
}

Result<Ref<Token>> put_token(Cluster& cluster, Token token, Instant now) {
  const State& state = cluster.state();
  TRY(check_token(token));
  if (token.accessor) {
    const Ref<Token> known = state.token(token.accessor);
    if (known == nullptr) return not_found("ACL token not found");
    if (known->type == TokenType::kJoin) return invalid("a join token cannot be changed");
    token.serial = known->serial;
    token.stamps = known->stamps;
    token.secret_digest = known->secret_digest;
    token.expires_at = known->expires_at;
  } else {
    if (state.token_with_digest(token.secret_digest) != nullptr)
      return invalid("another token has that secret");
    token.accessor = Uuid::generate(cluster.random());
  }
  cluster.begin_step(now);
  return cluster.put(std::move(token));
}

Status delete_token(Cluster& cluster, Uuid accessor, Instant now) {
  const Ref<Token> known = cluster.state().token(accessor);
  if (known == nullptr) return not_found("ACL token not found");
  cluster.begin_step(now);
  cluster.erase(known);
  return {};
}

Result<Ref<Token>> bootstrap_acls(Cluster& cluster, std::string secret_digest, Index reset_index,
                                  Instant now) {
  if (const Index done_at = cluster.state().counters().bootstrapped_at;
      done_at != 0 && done_at != reset_index)
    return invalid("ACL bootstrap already done (reset index: {})", done_at);
  Ref<Token> token = TRY(put_token(cluster,
                                   {.secret_digest = std::move(secret_digest),
                                    .name = "Bootstrap Token",
                                    .type = TokenType::kManagement,
                                    .is_global = true},
                                   now));
  cluster.edit_state().note_bootstrap();
  return token;
}

}  // namespace drover::cluster
