#include "core/cluster/sign_in/requests.h"

#include <algorithm>

#include "base/jwt.h"
#include "model/node.h"

namespace drover::cluster {
namespace {

constexpr std::size_t kMostRulesOfMethod = 1000;
constexpr std::size_t kMostInAuthList = 100;
constexpr std::size_t kMostRedirects = 1000;
constexpr std::size_t kLongestRuleText = 256;

Status check_auth_config(const AuthConfig& config, bool is_oidc) {
  if (std::max({config.public_keys.size(), config.discovery_cas.size(),
                config.claim_mappings.size(), config.list_claim_mappings.size()}) > kMostInAuthList)
    return invalid("a method has a limit of {} keys, authorities and mappings of each kind",
                   kMostInAuthList);
  if (config.redirects.size() > kMostRedirects)
    return invalid("a method has a limit of {} AllowedRedirectURIs", kMostRedirects);
  for (const std::string& algorithm : config.algorithms) {
    if (std::ranges::count(Jwt::algorithms(), algorithm) == 0)
      return invalid("the algorithm {} is not supported: choose among {}", quote(algorithm),
                     join(Jwt::algorithms(), ", "));
  }
  for (const std::string& pem : config.public_keys) {
    if (const Result<JwtKey> key = JwtKey::from_public_pem(pem); !key)
      return invalid("one of JWTValidationPubKeys cannot be used: {}", key.error().message);
  }
  for (const Duration leeway :
       {config.expiration_leeway, config.not_before_leeway, config.clock_skew}) {
    if (leeway > 24h * 365) return invalid("a leeway has a limit of one year");
  }
  if (is_oidc && config.discovery_url.empty()) return invalid("missing OIDCDiscoveryURL");
  if (is_oidc && config.client_id.empty()) return invalid("missing OIDCClientID");
  if (config.discovery_url.empty() && config.jwks_url.empty() && config.public_keys.empty())
    return invalid(
        "JWT auth method requires either OIDCDiscoveryURL, or JWKS URL, or JWTValidationPubKeys "
        "set");
  return {};
}

}  // namespace

Result<Ref<AuthMethod>> put_auth_method(Cluster& cluster, AuthMethod method, Instant now) {
  TRY(model::check_scope_name(method.name));
  if (method.type != "JWT" && method.type != "OIDC")
    return invalid("invalid token type {}: it must be JWT or OIDC", quote(method.type));
  if (method.locality != "local" && method.locality != "global")
    return invalid("invalid token locality {}: it must be local or global", quote(method.locality));
  if (method.token_name_format.size() > kLongestRuleText)
    return invalid("TokenNameFormat longer than {}", kLongestRuleText);
  TRY(check_auth_config(method.config, method.type == "OIDC"));
  for (const Ref<AuthMethod>& other : cluster.state().auth_methods()) {
    if (other->name == method.name) {
      method.serial = other->serial;
      method.stamps = other->stamps;
    } else if (other->is_default && method.is_default) {
      return invalid("default method already exists: {}", other->name);
    }
  }
  cluster.begin_step(now);
  return cluster.put(std::move(method));
}

Status delete_auth_method(Cluster& cluster, const std::string& name, Instant now) {
  const Ref<AuthMethod> known = cluster.state().auth_method(name);
  if (known == nullptr) return not_found("ACL auth method not found");
  cluster.begin_step(now);
  for (const Ref<BindingRule>& rule : cluster.state().binding_rules_of(name)) cluster.erase(rule);
  cluster.erase(known);
  return {};
}

Result<Ref<BindingRule>> put_binding_rule(Cluster& cluster, BindingRule rule, Instant now) {
  const State& state = cluster.state();
  if (rule.method.empty()) return invalid("auth method is missing");
  if (state.auth_method(rule.method) == nullptr)
    return invalid("ACL auth method {} not found", quote(rule.method));
  if (rule.bind_type.empty()) return invalid("bind type is missing");
  const bool is_management = rule.bind_type == "management";
  if (!is_management && rule.bind_type != "role" && rule.bind_type != "policy")
    return invalid("unsupported bind type: {}", quote(rule.bind_type));
  if (is_management != rule.bind_name.empty())
    return invalid("bind name {}", is_management ? "should be empty" : "is missing");
  if (std::max(rule.description.size(), rule.bind_name.size()) > kLongestRuleText)
    return invalid("description or bind name longer than {}", kLongestRuleText);
  if (rule.id) {
    const Ref<BindingRule> known = state.binding_rule(rule.id);
    if (known == nullptr) return invalid("cannot find binding rule {}", rule.id.text());
    if (known->method != rule.method)
      return invalid("cannot update auth method for binding rule, create a new rule instead");
    rule.serial = known->serial;
    rule.stamps = known->stamps;
  } else {
    if (state.binding_rules_of(rule.method).size() >= kMostRulesOfMethod)
      return invalid("a method has a limit of {} binding rules", kMostRulesOfMethod);
    rule.id = Uuid::generate(cluster.random());
  }
  cluster.begin_step(now);
  return cluster.put(std::move(rule));
}

Status delete_binding_rule(Cluster& cluster, Uuid id, Instant now) {
  const Ref<BindingRule> known = cluster.state().binding_rule(id);
  if (known == nullptr) return not_found("ACL binding rule not found");
  cluster.begin_step(now);
  cluster.erase(known);
  return {};
}

}  // namespace drover::cluster
