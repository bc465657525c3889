// Policies, tokens and what they allow.
#pragma once

#include "base/json_type.h"

namespace drover::api::types {

JSON_TYPE(Workload, (std::string, Namespace), (std::string, JobID), (std::string, Group), (std::string, Task));

JSON_TYPE(Policy,
  (std::string, Name),
  (std::string, Description),
  // A list shows no rules.
  (Omittable<std::string>, Rules), (std::optional<Workload>, JobACL), (std::uint64_t, CreateIndex), (std::uint64_t, ModifyIndex));

JSON_TYPE(PolicyLink, (std::string, Name));
JSON_TYPE(RoleLink, (std::string, ID), (std::string, Name));
JSON_TYPE(Role, (std::string, ID), (std::string, Name), (std::string, Description), (std::vector<PolicyLink>, Policies), (std::uint64_t, CreateIndex), (std::uint64_t, ModifyIndex));

JSON_TYPE(Token,
  (std::string, AccessorID),
  // Only the secret's digest is stored, so the secret is returned only to a caller who has just
  // created or presented it.
  (std::string, SecretID),
  (std::string, Name),
  (std::string, Type),
  (Strings, Policies), (std::optional<std::vector<RoleLink>>, Roles), (bool, Global),
  (DateText, CreateTime),
  (std::optional<DateText>, ExpirationTime),
  // As in "1h0m0s", or empty.
  (std::string, ExpirationTTL),
  (std::uint64_t, CreateIndex),
  (std::uint64_t, ModifyIndex));

JSON_TYPE(JoinToken,
  // Nomad's clients look for the secret under this key, although Drover's is not a JWT.
  (std::string, JWT),
  (std::string, AccessorID),
  (DateText, ExpirationTime));

// The caller's capabilities, so that the web UI can hide forbidden actions without a copy of the
// rules.
JSON_TYPE(Capabilities,
  (bool, ACLs),
  (bool, Management),
  (Keyed<Strings>, Namespaces),
  (Strings, Node),
  (Strings, Operator),
  (Strings, Agent),
  (bool, ListsVariables));

}  // namespace drover::api::types
