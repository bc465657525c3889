// Asks the issuers of other people's tokens. Everything but check_addresses() blocks. A token that
// is not trusted is an Error::Code::kForbidden, and an issuer that fails is kUnavailable.
#pragma once

#include "base/json.h"
#include "core/cluster/sign_in/records.h"

namespace drover::api {

constexpr std::string_view kClientSecretLabel = "OIDC client secret";

Status check_addresses(const cluster::AuthConfig& config);

Result<JsonObject> claims_of_jwt(const cluster::AuthMethod& method, const std::string& jwt);

// One user's way through an OIDC provider.
struct Visit {
  std::string redirect;
  std::string nonce;
  std::string state;
  std::string verifier{};  // For PKCE.
};

Result<std::string> address_to_visit(const cluster::AuthConfig& config, const Visit& visit);

// What the provider has sent the user back with.
struct Grant {
  std::string code;
  std::string issuer;
};

Result<JsonObject> claims_of_grant(const cluster::AuthMethod& method,
                                   const std::string& client_secret, const Visit& visit,
                                   const Grant& grant);

}  // namespace drover::api
