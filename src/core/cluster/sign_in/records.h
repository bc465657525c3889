// The records of signing in with the tokens of another issuer.
#pragma once

#include <string>

#include "core/cluster/kernel/record.h"

namespace drover::cluster {

// Whose tokens a method trusts, and what it takes from them.
struct AuthConfig {
  Strings public_keys;
  std::string jwks_url;
  std::string jwks_ca;
  std::string discovery_url;
  Strings discovery_cas;
  std::string client_id;
  std::string client_secret;  // Sealed with the key file.
  bool uses_pkce = false;
  bool skips_user_info = false;
  Strings scopes;
  Strings audiences;
  Strings issuers;
  Strings redirects;
  Strings algorithms;
  Duration expiration_leeway{};
  Duration not_before_leeway{};
  Duration clock_skew{};
  StringMap claim_mappings;
  StringMap list_claim_mappings;
  bool logs_claims = false;
};

struct AuthMethod {
  Serial serial = 0;
  Stamps stamps;
  std::string name;
  std::string type;      // "JWT" or "OIDC".
  std::string locality;  // Kept for Nomad's clients: there is one region.
  std::string token_name_format;
  Duration token_ttl{};
  bool is_default = false;
  AuthConfig config;
};

// What those who sign in by a method are given, if their claims pass the selector.
struct BindingRule {
  Serial serial = 0;
  Stamps stamps;
  Uuid id;
  std::string description;
  std::string method;
  std::string selector;
  std::string bind_type;  // "role", "policy" or "management".
  std::string bind_name;
};

inline Links links_of(const AuthMethod&) { return {Topic::kAccess}; }
inline Links links_of(const BindingRule&) { return {Topic::kAccess}; }

}  // namespace drover::cluster
