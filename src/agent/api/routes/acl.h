// What the routes for policies, roles, tokens and sign-in share.
#pragma once

#include "agent/api/call.h"
#include "agent/api/types/acl.h"

namespace drover::api {

template <Status (*Handler)(Call&)>
Status if_enabled(Call& call) {
  return call.agent().has_acls()
             ? Handler(call)
             : invalid("ACL support disabled: set acl {{ enabled = true }} on the servers");
}

inline bool has_token(const Call& call) { return call.token() != nullptr; }

std::string new_secret();
types::Token token_view(const cluster::State& state, const cluster::Token& token,
                        const std::string& secret = "");
void send_token(Call& call, const cluster::Token& token, const std::string& secret);

// Reads a duration given as text or in nanoseconds. Returns 0 if it is absent.
Result<Duration> duration_at(const Json& body, std::string_view key);

// The `ID` of a record that the body updates. Unset if it makes a new one.
Result<Uuid> id_to_update(const Call& call, const Json& body);

}  // namespace drover::api
