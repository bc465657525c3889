#include "core/cluster/access/requests.h"

#include "core/cluster/restores/comparison.h"

namespace drover::cluster {
namespace {

constexpr std::size_t kLongestText = 256;

constexpr std::size_t kMostPolicies = 1000;  // Of one token.

Status check_token(const Token& token) {
  if (token.name.size() > kLongestText) return invalid("token name longer than {}", kLongestText);
  if (token.type == TokenType::kClient && token.policies.empty())
    return invalid("client token missing policies");
  if (token.type != TokenType::kClient && !token.policies.empty())
    return invalid("management token cannot be associated with policies");
  if (token.policies.size() > kMostPolicies)
    return invalid("a token has at most {} policies", kMostPolicies);
  for (const std::string& name : token.policies) TRY(model::check_scope_name(name));
  return token.pins.node_pool.empty() ? Status() : model::check_scope_name(token.pins.node_pool);
}

}  // namespace

Result<Credential> credential_for(const State& state, const std::string& secret, Instant now) {
  Credential credential;
  const Ref<Restoration> restoration = state.restoration();
  if (!secret.empty()) {
    credential.token = state.token_with_digest(digest("SHA256", secret));
    if (credential.token == nullptr || credential.token->type == TokenType::kJoin)
      return fail(Error::Code::kForbidden, "Permission denied: ACL token not found");
    if (credential.token->has_expired(now))
      return fail(Error::Code::kForbidden, "Permission denied: ACL token expired");
    if (restoration != nullptr && would_come_back(*restoration, *credential.token))
      return fail(Error::Code::kForbidden,
                  "Permission denied: this ACL token was deleted or changed after the restored "
                  "snapshot, and works only once the restore is confirmed");
    if (credential.token->type == TokenType::kManagement)
      credential.access = model::Access::to_everything();
  }
  for (const std::string& name :
       secret.empty() ? Strings{"anonymous"} : credential.token->policies) {
    Ref<Policy> policy = state.policy(name);
    // Until a restore is confirmed, the rules from just before it hold.
    if (policy != nullptr && restoration != nullptr && would_come_back(*restoration, *policy))
      policy = {restoration, lookup(restoration->outgoing->policies, name)};
    if (policy != nullptr) credential.access.add({policy, &policy->rules});
  }
  return credential;
}

Status put_policy(Cluster& cluster, Policy policy, Instant now) {
  TRY(model::check_scope_name(policy.name));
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
