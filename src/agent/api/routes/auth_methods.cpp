// Routes for auth methods and binding rules.

#include "agent/api/filter.h"
#include "agent/api/issuers.h"
#include "agent/api/listing.h"
#include "agent/api/routes/acl.h"
#include "agent/api/routes/routes.h"
#include "agent/api/types/sign_in.h"
#include "base/reflect.h"
#include "core/cluster/sign_in/requests.h"
#include "io/os/system.h"

namespace drover::api {
namespace {

using namespace cluster;

constexpr std::string_view kRedacted = "redacted";

void for_each_setting(auto& config, const auto& visit) {
  visit("JWTValidationPubKeys", config.public_keys);
  visit("JWKSURL", config.jwks_url);
  visit("JWKSCACert", config.jwks_ca);
  visit("OIDCDiscoveryURL", config.discovery_url);
  visit("DiscoveryCaPem", config.discovery_cas);
  visit("OIDCClientID", config.client_id);
  visit("OIDCClientSecret", config.client_secret);
  visit("OIDCEnablePKCE", config.uses_pkce);
  visit("OIDCDisableUserInfo", config.skips_user_info);
  visit("OIDCScopes", config.scopes);
  visit("BoundAudiences", config.audiences);
  visit("BoundIssuer", config.issuers);
  visit("AllowedRedirectURIs", config.redirects);
  visit("SigningAlgs", config.algorithms);
  visit("ExpirationLeeway", config.expiration_leeway);
  visit("NotBeforeLeeway", config.not_before_leeway);
  visit("ClockSkewLeeway", config.clock_skew);
  visit("ClaimMappings", config.claim_mappings);
  visit("ListClaimMappings", config.list_claim_mappings);
  visit("VerboseLogging", config.logs_claims);
}

Json config_view(const AuthConfig& config) {
  JsonObject view{{"OIDCClientAssertion", nullptr}};
  for_each_setting(config, [&]<class T>(const char* key, const T& value) {
    if constexpr (std::same_as<T, Duration>) {
      view[key] = value == 0s ? "" : format_duration(value);
    } else if constexpr (std::same_as<T, Strings> || std::same_as<T, StringMap>) {
      view[key] = value.empty() ? Json() : parse_json(json_text(value)).value_or(Json());
    } else {
      view[key] = value;
    }
  });
  if (!config.client_secret.empty()) view["OIDCClientSecret"] = kRedacted;
  return view;
}

// A bound that is misspelt or of the wrong type would let everyone in if it were ignored.
Result<AuthConfig> config_in(const Json& json) {
  AuthConfig config;
  Status status;
  std::set<std::string> known;
  for_each_setting(config, [&]<class T>(const char* key, T& value) {
    known.insert(ascii_lower(key));
    if (!status) return;
    if constexpr (std::same_as<T, Duration>) {
      status = duration_at(json, key).map([&](Duration given) { value = given; });
    } else if (const Status read = reflect::read<reflect::Keys::kNomad>(at(json, key), value);
               !read) {
      status = reflect::under(key, read.error());
    }
  });
  TRY(status);
  for (const auto& member : members_of(json)) {
    if (!known.contains(ascii_lower(member.key())) && !is_zero(member.value()))
      return invalid("{} in Config is unknown, or not supported", quote(member.key()));
  }
  TRY(check_addresses(config));
  return config;
}

types::AuthMethodStub method_stub(const AuthMethod& method) {
  return {method.name, method.type, method.is_default, method.stamps.create_index,
          method.stamps.modify_index};
}

types::AuthMethod method_view(const AuthMethod& method) {
  return {method_stub(method),        method.locality,
          method.token_name_format,   format_duration(method.token_ttl),
          config_view(method.config), method.stamps.create_time,
          method.stamps.modify_time};
}

Status list_methods(Call& call) {
  return call.query(Topic::kAccess, [&call](JsonWriter& out) {
    std::vector<Entry> entries;
    for (const Ref<AuthMethod>& method : call.state().auth_methods())
      entries.push_back(
          {method->name, [method](JsonWriter& to) { write_json(to, method_stub(*method)); }});
    return write_page(call, std::move(entries), out);
  });
}

Status read_method(Call& call) {
  return call.query(Topic::kAccess, [&call](JsonWriter& out) -> Status {
    const Ref<AuthMethod> method = call.state().auth_method(call.subject());
    if (method == nullptr) return not_found("ACL auth-method not found");
    write_json(out, method_view(*method));
    return {};
  });
}

// As in Nomad, what is left empty stays as it was.
Status put_method(Call& call) {
  const Json body = TRY(call.body());
  const std::string name = text_at(body, "Name");
  if (!call.subject().empty() && name != call.subject())
    return invalid("ACL auth-method name does not match request path");
  const Ref<AuthMethod> known = call.state().auth_method(name);
  AuthMethod method =
      known != nullptr ? *known
                       : AuthMethod{.name = name,
                                    .token_name_format = "${auth_method_type}-${auth_method_name}"};
  for (const auto& [key, value] : {std::pair("Type", &method.type),
                                   {"TokenLocality", &method.locality},
                                   {"TokenNameFormat", &method.token_name_format}}) {
    if (!is_empty(at(body, key))) *value = text_at(body, key);
  }
  method.is_default = flag_at(body, "Default");
  if (const Duration ttl = TRY(duration_at(body, "MaxTokenTTL")); ttl != 0s) method.token_ttl = ttl;
  const formats::AclConfig& limits = call.agent().acl;
  if (method.token_ttl < limits.token_min_expiration_ttl ||
      method.token_ttl > limits.token_max_expiration_ttl)
    return invalid("MaxTokenTTL must be from {} to {}",
                   format_duration(limits.token_min_expiration_ttl),
                   format_duration(limits.token_max_expiration_ttl));
  if (!at(body, "Config").is_null()) {
    const std::string sealed = method.config.client_secret;
    method.config = TRY(config_in(at(body, "Config")));
    std::string& secret = method.config.client_secret;
    if (!secret.empty())
      secret = secret == kRedacted ? sealed
                                   : call.server().config().cipher.seal(secret, kClientSecretLabel);
  }
  call.note_object(name);
  call.reply_durably(json_text(
      method_view(*TRY(put_auth_method(call.cluster(), std::move(method), os::wall_time())))));
  return {};
}

Status delete_method(Call& call) {
  TRY(delete_auth_method(call.cluster(), call.subject(), os::wall_time()));
  call.reply_durably("null");
  return {};
}

types::BindingRuleStub rule_stub(const BindingRule& rule) {
  return {rule.id.text(), rule.description, rule.method, rule.stamps.create_index,
          rule.stamps.modify_index};
}

types::BindingRule rule_view(const BindingRule& rule) {
  return {rule_stub(rule), rule.selector,           rule.bind_type,
          rule.bind_name,  rule.stamps.create_time, rule.stamps.modify_time};
}

Status list_rules(Call& call) {
  return call.query(Topic::kAccess, [&call](JsonWriter& out) {
    std::vector<Entry> entries;
    for (const Ref<BindingRule>& rule : call.state().binding_rules())
      entries.push_back(
          {rule->id.text(), [rule](JsonWriter& to) { write_json(to, rule_stub(*rule)); }});
    return write_page(call, std::move(entries), out);
  });
}

Status read_rule(Call& call) {
  return about_record(call, Topic::kAccess, &State::binding_rule, "ACL binding rule",
                      [](JsonWriter& out, const BindingRule& rule) {
                        write_json(out, rule_view(rule));
                        return Status();
                      });
}

Status put_rule(Call& call) {
  const Json body = TRY(call.body());
  BindingRule rule{.id = TRY(id_to_update(call, body)),
                   .description = text_at(body, "Description"),
                   .method = text_at(body, "AuthMethod"),
                   .selector = to_display_text(at(body, "Selector")),
                   .bind_type = text_at(body, "BindType"),
                   .bind_name = text_at(body, "BindName")};
  if (const Ref<BindingRule> known = call.state().binding_rule(rule.id);
      known != nullptr && rule.method.empty())
    rule.method = known->method;
  if (const Result<Filter> filter = rule.selector.empty() ? Filter() : parse_filter(rule.selector);
      !filter)
    return invalid("the selector is invalid: {}", filter.error().message);
  const Ref<BindingRule> stored =
      TRY(put_binding_rule(call.cluster(), std::move(rule), os::wall_time()));
  call.note_object(stored->id.text());
  call.reply_durably(json_text(rule_view(*stored)));
  return {};
}

Status delete_rule(Call& call) {
  TRY(delete_binding_rule(call.cluster(), TRY(call.subject_id()), os::wall_time()));
  call.reply_durably("null");
  return {};
}

}  // namespace

Routes auth_method_routes() {
  using namespace needs;
  using enum Verb;
  return {{kRead, "/v1/acl/auth-methods", if_enabled<list_methods>, kNothing},
          {kWrite, "/v1/acl/auth-method", if_enabled<put_method>, kManagement},
          {kRead, "/v1/acl/auth-method/*", if_enabled<read_method>, kManagement},
          {kWrite, "/v1/acl/auth-method/*", if_enabled<put_method>, kManagement},
          {kDelete, "/v1/acl/auth-method/*", if_enabled<delete_method>, kManagement},
          {kRead, "/v1/acl/binding-rules", if_enabled<list_rules>, kManagement},
          {kWrite, "/v1/acl/binding-rule", if_enabled<put_rule>, kManagement},
          {kRead, "/v1/acl/binding-rule/*", if_enabled<read_rule>, kManagement},
          {kWrite, "/v1/acl/binding-rule/*", if_enabled<put_rule>, kManagement},
          {kDelete, "/v1/acl/binding-rule/*", if_enabled<delete_rule>, kManagement}};
}

}  // namespace drover::api
