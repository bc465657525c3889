#include "agent/api/issuers.h"

#include <boost/algorithm/hex.hpp>

#include "base/base64.h"
#include "base/digest.h"
#include "core/cluster/sign_in/claims.h"
#include "io/net/blocking_http.h"
#include "io/os/system.h"

namespace drover::api {
namespace {

using cluster::AuthConfig;

Error as_distrust(const Error& error) {
  return {Error::Code::kForbidden, "the token is refused, since " + error.message};
}

std::string provider_authorities(const AuthConfig& config) {
  return join(config.discovery_cas, "\n");
}

// The caller may be anybody, so of the issuer's words only OAuth's error code is passed on.
Result<Json> ask_issuer(const std::string& address, const std::string& authorities,
                        net::Request request = {"GET", ""}) {
  constexpr Duration kPatience = 10s;
  request.headers["Accept"] = "application/json";
  const Result<net::Response> answer =
      net::fetch(address, std::move(request), {.ca_text = authorities}, {kPatience});
  if (!answer)
    return unavailable("the issuer {} does not answer: {}",
                       quote(net::parse_server(address).value_or(net::Url{}).host),
                       answer.error().message);
  Json body = parse_json(answer->body).value_or(Json());
  if (answer->status == 200 && body.is_object()) return body;
  if (const std::string code = text_at(body, "error"); !code.empty() && answer->status / 100 == 4)
    return fail(Error::Code::kForbidden, "the issuer refuses: {}", quote(abbreviate(code, 100)));
  return unavailable("the issuer answers with the status {}{}", answer->status,
                     body.is_object() ? "" : ", and no JSON object");
}

Result<Json> discover(const AuthConfig& config) {
  const std::string_view root = trim(config.discovery_url, "/");
  Json provider = TRY(ask_issuer(fmt::format("{}/.well-known/openid-configuration", root),
                                 provider_authorities(config)));
  if (trim(text_at(provider, "issuer"), "/") != root)
    return unavailable("the provider names another issuer than OIDCDiscoveryURL");
  return provider;
}

// Keys are read at each login, so one that its issuer has withdrawn is refused at once.
Result<std::vector<JwtKey>> keys_at(const std::string& address, const std::string& authorities,
                                    const Jwt& token) {
  constexpr std::size_t kMostKeys = 100;
  const Json set = TRY(ask_issuer(address, authorities));
  std::vector<JwtKey> keys;
  for (const Json& each : items_at(set, "keys")) {
    if (text_at(each, "use") == "enc" ||
        (!token.key_id().empty() && text_at(each, "kid") != token.key_id()))
      continue;
    if (const Result<JwtKey> key = JwtKey::from_jwk(to_text(each)); key && keys.size() < kMostKeys)
      keys.push_back(*key);
  }
  return keys;
}

Result<Json> redeem(const AuthConfig& config, const Json& provider, const std::string& secret,
                    StringMap form) {
  const std::span<const Json> ways = items_at(provider, "token_endpoint_auth_methods_supported");
  const bool is_basic = !secret.empty() &&
                        (ways.empty() || std::ranges::count(ways, Json("client_secret_basic")) > 0);
  net::Request request{"POST", "", {}, {{"Content-Type", "application/x-www-form-urlencoded"}}};
  if (is_basic) {
    request.headers["Authorization"] =
        "Basic " +
        encode_base64(net::percent_encode(config.client_id) + ":" + net::percent_encode(secret));
  } else {
    form.insert({{"client_id", config.client_id}, {"client_secret", secret}});
  }
  request.body = net::form_of(form);
  return ask_issuer(text_at(provider, "token_endpoint"), provider_authorities(config),
                    std::move(request));
}

}  // namespace

Status check_addresses(const AuthConfig& config) {
  for (const auto& [address, authorities] :
       {std::pair(config.jwks_url, config.jwks_ca),
        {config.discovery_url, provider_authorities(config)}}) {
    if (!address.empty()) TRY(net::parse_server(address));
    if (!authorities.empty()) TRY(net::Tls::load({.ca_text = authorities}));
  }
  return {};
}

Result<JsonObject> claims_of_jwt(const cluster::AuthMethod& method, const std::string& jwt) {
  const AuthConfig& config = method.config;
  const Jwt token = TRY(Jwt::parse(jwt).map_error(as_distrust));
  std::vector<JwtKey> keys;
  if (!config.public_keys.empty()) {
    for (const std::string& pem : config.public_keys)
      keys.push_back(TRY(JwtKey::from_public_pem(pem)));
  } else if (!config.jwks_url.empty()) {
    keys = TRY(keys_at(config.jwks_url, config.jwks_ca, token));
  } else {
    keys = TRY(
        keys_at(text_at(TRY(discover(config)), "jwks_uri"), provider_authorities(config), token));
  }
  return cluster::verified_claims(method, token, keys, os::wall_time()).map_error(as_distrust);
}

Result<std::string> address_to_visit(const AuthConfig& config, const Visit& visit) {
  const std::string endpoint = text_at(TRY(discover(config)), "authorization_endpoint");
  if (!net::parse_server(endpoint))
    return unavailable("the provider names no web address as its authorization_endpoint");
  Strings scopes = config.scopes;
  std::erase(scopes, "openid");
  scopes.insert(scopes.begin(), "openid");
  StringMap query{{"client_id", config.client_id},  {"response_type", "code"},
                  {"redirect_uri", visit.redirect}, {"scope", join(scopes, " ")},
                  {"nonce", visit.nonce},           {"state", visit.state}};
  if (config.uses_pkce) {
    query["code_challenge"] =
        trim(encode_base64_url(boost::algorithm::unhex(digest("SHA256", visit.verifier))), "=");
    query["code_challenge_method"] = "S256";
  }
  return endpoint + (contains(endpoint, "?") ? "&" : "?") + net::form_of(query);
}

Result<JsonObject> claims_of_grant(const cluster::AuthMethod& method,
                                   const std::string& client_secret, const Visit& visit,
                                   const Grant& grant) {
  const AuthConfig& config = method.config;
  const std::string authorities = provider_authorities(config);
  const Json provider = TRY(discover(config));
  const std::string issuer = text_at(provider, "issuer");
  if (grant.issuer != issuer &&
      (!grant.issuer.empty() ||
       flag_at(provider, "authorization_response_iss_parameter_supported")))
    return fail(Error::Code::kForbidden,
                "the answer does not name this method's provider as its issuer");

  const Json tokens = TRY(redeem(config, provider, client_secret,
                                 {{"grant_type", "authorization_code"},
                                  {"code", grant.code},
                                  {"redirect_uri", visit.redirect},
                                  {"code_verifier", config.uses_pkce ? visit.verifier : ""}}));
  const Jwt token = TRY(Jwt::parse(text_at(tokens, "id_token")).map_error(as_distrust));
  const std::vector<JwtKey> keys = TRY(keys_at(text_at(provider, "jwks_uri"), authorities, token));
  JsonObject claims =
      TRY(cluster::verified_claims(method, token, keys, os::wall_time()).map_error(as_distrust));
  TRY(cluster::check_id_token(config, claims, issuer, visit.nonce).map_error(as_distrust));

  const std::string about = text_at(provider, "userinfo_endpoint");
  if (config.skips_user_info || about.empty()) return claims;
  const Json user = TRY(ask_issuer(
      about, authorities,
      {"GET", "", {}, {{"Authorization", "Bearer " + text_at(tokens, "access_token")}}}));
  if (at(user, "sub") != claims["sub"])
    return fail(Error::Code::kForbidden, "the provider's userinfo is about another user");
  for (const auto& claim : members_of(user)) claims[claim.key()] = claim.value();
  return claims;
}

}  // namespace drover::api
