// What the node core knows of Vault's HTTP API.
#pragma once

#include <optional>
#include <string>

#include "base/json.h"
#include "base/result.h"
#include "core/node/credentials/calls.h"

namespace drover::node {

// What a template or a `secret` block asks of Vault.
struct SecretRequest {
  enum class Verb : std::uint8_t { kRead, kList, kWrite };

  Verb verb = Verb::kRead;
  std::string path;
  StringMap data{};

  // The pairs are as in "KEY=VALUE". A request with any, even an empty one, is a write.
  static Result<SecretRequest> of(std::string_view path, const Strings& pairs);
  static SecretRequest in(const model::Query& query);
  [[nodiscard]] model::Query query() const;
  [[nodiscard]] std::string label() const;  // As in "vault.read(PATH)", with no data.

  // The path that tells which mount it is in.
  [[nodiscard]] std::string mount_path() const;
  void fill_in(CallVault& call, const std::string& versioned_mount) const;
};

// The mount's path if it is of version 2 of the KV engine, whose paths have one more step.
// Otherwise empty.
std::string versioned_mount_in(const Json& answer);

// How long what Vault has given lasts.
struct Grant {
  std::string lease;
  std::string token;
  Duration ttl{};
  bool is_renewable = false;
};
Grant grant_in(const Json& answer);

// When a secret that has no lease is read again.
Duration refresh_interval(const SecretRequest& request, const Json& answer, Instant wall);

// Whether Vault itself has said no. silence: any other failure says nothing of a credential.
bool is_refusal(const Reply& reply);
// Recent Vaults tell a token that has ended from one that lacks a right.
bool says_token_has_ended(const Reply& reply);
std::string describe_failure(const Reply& reply);

}  // namespace drover::node
