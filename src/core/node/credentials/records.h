// What a node keeps of the credentials of its tasks.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "base/uuid.h"
#include "model/catalog.h"
#include "model/stamps.h"

namespace drover::node {

// The task that credentials are for.
struct Holder {
  Uuid alloc;
  std::string task;

  auto operator<=>(const Holder&) const = default;
};

// An identity, a Vault token, or one of Vault's secrets. Its instants are on the steady clock.
struct Credential {
  model::Query query;
  Instant due{};       // When it is next asked for, or renewed.
  std::string text{};  // What the task is given: a token, or Vault's answer. Empty until the first.
  std::optional<std::string> versioned_mount{};  // A secret's, once Vault has said which it is in.
  std::string lease{};
  std::string token{};  // Set if it is a Vault token.
  Duration ttl{};       // As it was first granted.
  std::optional<Instant> expires_at{};
  bool is_renewable = false;
  // A newer one has taken its place, but the task may use this one until it has been restarted.
  bool is_superseded = false;
  bool is_revoked =
      false;  // Its task has ended or never used it, so all that is left is to tell Vault.

  // The rest is not stored.
  struct Trouble {
    std::string message;
    std::string remedy;
    Instant since{};
    int failures = 0;
    bool is_lasting = false;  // It is a refusal, or has gone on for long.
  };
  std::optional<Trouble> trouble{};
  std::uint64_t call = 0;  // The number of the call that is under way, if any.
  Instant called_at{};
  std::string login_identity{};
  Instant login_identity_until{};
  bool was_renewed = false;
  bool follows_token = false;  // It is being read again with a new token.

  [[nodiscard]] bool needs_login() const {
    return query.kind == model::Query::Kind::kVaultToken && !is_renewable && !is_superseded;
  }
  [[nodiscard]] bool asks_server() const {
    return query.kind == model::Query::Kind::kIdentity || (needs_login() && login_identity.empty());
  }
};

struct TaskCredentials {
  Holder holder;
  std::string vault;  // The cluster's name.
  std::string vault_namespace;
  std::string role;  // These two are the token's, as Vault has named them.
  Strings policies;
  std::vector<Credential> held;
};

// It outlasts its allocation's record until Vault has revoked the tokens.
struct SealedCredentials {
  model::Serial serial = 0;
  std::string bytes;
};

}  // namespace drover::node
