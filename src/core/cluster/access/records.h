// The records of access control.
#pragma once
#include "core/cluster/kernel/record.h"
#include "model/access.h"
#include "model/catalog.h"

namespace drover::cluster {

struct Policy {
  model::Serial serial = 0;
  model::Stamps stamps;
  std::string name;
  std::string description;
  std::string text;
  std::vector<model::Rule> rules;
  model::Workload
      workload{};  // The tasks that it is bound to. An empty part is any, unless all are empty.
};

struct AclRole {
  model::Serial serial = 0;
  model::Stamps stamps;
  Uuid id;
  std::string name;
  std::string description;
  Strings policies;
};

// The name and pool to which a join token permanently restricts a node. Empty allows any.
struct Pins {
  std::string name;
  std::string node_pool;
  Uuid token{};  // In a node's record, the join token that admitted the node, if any.
};

enum class TokenType : std::uint8_t { kClient, kManagement, kJoin };

struct Token {
  model::Serial serial = 0;
  model::Stamps stamps;
  Uuid accessor;
  std::string secret_digest;
  std::string name;
  TokenType type = TokenType::kClient;
  Strings policies{};
  bool is_global = false;  // Kept for Nomad's clients: there is one region.
  std::optional<Instant> expires_at{};
  Pins pins{};
  std::vector<Uuid> roles{};

  [[nodiscard]] bool has_expired(Instant now) const { return expires_at && *expires_at <= now; }
};

inline Links links_of(const Policy&) { return {Topic::kAccess}; }
inline Links links_of(const AclRole&) { return {Topic::kAccess}; }
inline Links links_of(const Token&) { return {Topic::kAccess}; }

}  // namespace drover::cluster
