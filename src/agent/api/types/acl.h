// Policies, tokens and what they allow.
#pragma once

#include "base/json_type.h"

namespace drover::api::types {

JSON_TYPE(Policy,
  (std::string, Name),
  (std::string, Description),
  // A list shows no rules.
  (Omittable<std::string>, Rules),
  (std::uint64_t, CreateIndex),
  (std::uint64_t, ModifyIndex));

JSON_TYPE(Token,
  (std::string, AccessorID),
  // Only its digest is stored, so it is known only to whoever has just made or shown it.
  (std::string, SecretID),
  (std::string, Name),
  (std::string, Type),
  (Strings, Policies),
  (bool, Global),
  (DateText, CreateTime),
  (std::optional<DateText>, ExpirationTime),
  (std::uint64_t, CreateIndex),
  (std::uint64_t, ModifyIndex));

JSON_TYPE(JoinToken,
  // Nomad's clients look for it under this key, though ours is no JWT.
  (std::string, JWT),
  (std::string, AccessorID),
  (DateText, ExpirationTime));

// With these a page can hide what would be refused, and needs no copy of the rules.
JSON_TYPE(Capabilities,
  (bool, ACLs),
  (bool, Management),
  (Keyed<Strings>, Namespaces),
  (Strings, Node),
  (Strings, Operator),
  (Strings, Agent),
  (bool, ListsVariables));

}  // namespace drover::api::types
