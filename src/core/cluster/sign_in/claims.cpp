#include "core/cluster/sign_in/claims.h"

#include <algorithm>
#include <cmath>

#include "model/node.h"

namespace drover::cluster {
namespace {

// A claim may be one text, or a list of them.
bool names_one_of(const Json& claim, const Strings& wanted) {
  const auto is_wanted = [&](const Json& item) {
    return item.is_string() && std::ranges::count(wanted, std::string(item.get_string())) > 0;
  };
  return is_wanted(claim) || std::ranges::any_of(items_of(claim), is_wanted);
}

// Unlike at(), this minds the case of the name.
const Json& claim_in(const Json& claims, const std::string& name) {
  static const Json kAbsent;
  boost::json::error_code ignored;
  const Json* found = name.starts_with('/') ? claims.find_pointer(name, ignored)
                                            : members_of(claims).if_contains(name);
  return found == nullptr ? kAbsent : *found;
}

// In seconds. As in Nomad, 0 stands for the usual one, and a negative one for none.
double leeway_of(Duration given, Duration usual) {
  return std::chrono::duration<double>(given == 0s ? usual : std::max(given, Duration{})).count();
}

Status check_times(const AuthConfig& config, const Json& claims, Instant now) {
  for (const char* name : {"exp", "nbf", "iat"}) {
    if (const Json& time = claim_in(claims, name); !time.is_null() && !time.is_number())
      return invalid("its claim {} is not a number", name);
  }
  const double issued = number_at(claims, "iat");
  double from = number_at(claims, "nbf");
  double until = number_at(claims, "exp");
  if (issued == 0 && from == 0 && until == 0)
    return invalid("it has none of the claims exp, nbf and iat");
  // These two leeways only stand in for a claim that is missing.
  if (claim_in(claims, "exp").is_null())
    until = std::max(issued, from) + leeway_of(config.expiration_leeway, 150s);
  if (from == 0) from = issued != 0 ? issued : until - leeway_of(config.not_before_leeway, 150s);
  const double skew = leeway_of(config.clock_skew, 60s);
  const double time = std::chrono::duration<double>(now.time_since_epoch()).count();
  if (time > until + skew) return invalid("it has expired");
  if (time < std::max(from, issued) - skew) return invalid("it is not yet valid");
  return {};
}

Result<std::string> claim_text(const Json& value, const std::string& name) {
  if (value.is_object())
    return invalid("the claim {} is an object, which cannot be mapped", quote(name));
  return value.is_double() ? fmt::format("{:.0f}", std::trunc(value.get_double()))
                           : to_display_text(value);
}

// Fails for a reference that `values` lacks.
Result<std::string> fill_in_name(const std::string& format, const StringMap& values) {
  Status status;
  Strings parts = split(format, "$${");
  for (std::string& part : parts) {
    part = fill_in_references(part, [&](std::string_view reference) {
      const std::string* value = lookup(values, trim(reference));
      if (value == nullptr)
        status = invalid("{} refers to {}, which has no value", quote(format), quote(reference));
      return value == nullptr ? "" : *value;
    });
  }
  return status.map([&] { return join(parts, "${"); });
}

Status bind_by(const State& state, const BindingRule& rule, const StringMap& values, Token& token) {
  const std::string name = TRY(fill_in_name(rule.bind_name, values));
  if (!model::check_scope_name(name))
    return invalid("the computed {} name {} is invalid", rule.bind_type, quote(name));
  const auto add = [](auto& list, const auto& item) {
    if (std::ranges::count(list, item) == 0) list.push_back(item);
  };
  if (rule.bind_type == "policy" && state.policy(name) != nullptr) add(token.policies, name);
  if (const Ref<AclRole> role = state.role_named(name); rule.bind_type == "role" && role != nullptr)
    add(token.roles, role->id);
  return {};
}

}  // namespace

Result<JsonObject> verified_claims(const AuthMethod& method, const Jwt& token,
                                   const std::vector<JwtKey>& keys, Instant now) {
  const AuthConfig& config = method.config;
  const Strings algorithms = config.algorithms.empty() ? Strings{"RS256"} : config.algorithms;
  if (std::ranges::count(algorithms, token.algorithm()) == 0)
    return invalid("its algorithm is {}, and the method allows {}", quote(token.algorithm()),
                   join(algorithms, ", "));
  if (token.has_critical_extensions())
    return invalid("its header has crit, which is not supported");
  Result<JsonObject> signed_claims = invalid("the issuer has no key with its kid");
  for (auto key = keys.begin(); key != keys.end() && !signed_claims; ++key)
    signed_claims = token.claims_signed_by(*key);
  const Json claims = TRY(signed_claims);
  if (!config.issuers.empty() && (!claim_in(claims, "iss").is_string() ||
                                  !names_one_of(claim_in(claims, "iss"), config.issuers)))
    return invalid("its issuer is not among BoundIssuer");
  if (!config.audiences.empty() && !names_one_of(claim_in(claims, "aud"), config.audiences))
    return invalid("its audience is not among BoundAudiences");
  TRY(check_times(config, claims, now));
  return signed_claims;
}

Status check_id_token(const AuthConfig& config, const Json& claims, std::string_view issuer,
                      std::string_view nonce) {
  if (claim_in(claims, "iss") != Json(issuer)) return invalid("its issuer is not the provider");
  if (claim_in(claims, "nonce") != Json(nonce)) return invalid("its nonce is not this request's");
  if (text_at(claims, "sub").empty() || claim_in(claims, "exp").is_null())
    return invalid("it lacks the claim sub or exp");
  const Json& party = claim_in(claims, "azp");
  const bool needs_party = !party.is_null() || items_of(claim_in(claims, "aud")).size() > 1;
  if (!names_one_of(claim_in(claims, "aud"), {config.client_id}) ||
      (needs_party && !names_one_of(party, {config.client_id})))
    return invalid("it is meant for another client");
  return {};
}

Result<Json> map_claims(const AuthConfig& config, const Json& claims) {
  JsonObject values;
  JsonObject lists;
  for (const auto& [claim, name] : config.claim_mappings) {
    if (const Json& value = claim_in(claims, claim); !value.is_null())
      values[name] = TRY(claim_text(value, claim));
  }
  for (const auto& [claim, name] : config.list_claim_mappings) {
    const Json& value = claim_in(claims, claim);
    if (value.is_null()) continue;
    JsonArray& list = lists[name].emplace_array();
    for (const Json& item : value.is_array() ? items_of(value) : std::span(&value, 1))
      list.emplace_back(TRY(claim_text(item, claim)));
  }
  return Json{{"value", std::move(values)}, {"list", std::move(lists)}};
}

Result<Token> token_for(const State& state, const AuthMethod& method,
                        const Refs<BindingRule>& rules, const Json& mapped, Instant now) {
  StringMap for_name{{"auth_method_type", method.type}, {"auth_method_name", method.name}};
  StringMap for_rules;
  for (const auto& [claim, name] : method.config.claim_mappings) for_rules["value." + name];
  for (const auto& value : fields_at(mapped, "value")) {
    const std::string name = "value." + std::string(value.key());
    for_name[name] = to_display_text(value.value());
    for_rules[name] = ascii_lower(for_name[name]);
  }
  Token token{.name = TRY(fill_in_name(method.token_name_format, for_name)),
              .is_global = method.locality == "global",
              .expires_at = now + method.token_ttl};
  if (std::ranges::count(rules, "management", &BindingRule::bind_type) > 0) {
    token.type = TokenType::kManagement;
    return token;
  }
  for (const Ref<BindingRule>& rule : rules) TRY(bind_by(state, *rule, for_rules, token));
  if (token.policies.empty() && token.roles.empty())
    return invalid("no role or policy bindings matched");
  return token;
}

}  // namespace drover::cluster
