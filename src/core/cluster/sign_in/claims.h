// Whether another issuer's token is trusted, and what it earns.
#pragma once

#include <string>
#include <vector>

#include "base/jwt.h"
#include "core/cluster/kernel/state.h"

namespace drover::cluster {

// The claims of a token that one of the keys has signed, and that is meant for this method now.
Result<JsonObject> verified_claims(const AuthMethod& method, const Jwt& token,
                                   const std::vector<JwtKey>& keys, Instant now);
// What OpenID Connect asks of an ID token besides.
Status check_id_token(const AuthConfig& config, const Json& claims, std::string_view issuer,
                      std::string_view nonce);

// What selectors and names can see of the claims: an object with the keys "value" and "list".
Result<Json> map_claims(const AuthConfig& config, const Json& claims);
// The token that the rules give, with no secret yet. Requires: their selectors have passed.
Result<Token> token_for(const State& state, const AuthMethod& method,
                        const Refs<BindingRule>& rules, const Json& mapped, Instant now);

}  // namespace drover::cluster
