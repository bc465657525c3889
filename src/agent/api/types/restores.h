// What resuming the cluster from a restored snapshot would do.
#pragma once

#include "base/json_type.h"

namespace drover::api::types {

JSON_TYPE(RestoreStop,
  (std::string, ID),
  (std::string, Namespace),
  (std::string, Name),
  (std::string, NodeID),
  (std::string, NodeName),
  (std::string, Cause));

JSON_TYPE(RestoreStart,
  (std::string, Namespace),
  (std::string, Name));

JSON_TYPE(RestoredToken,
  (std::string, AccessorID),
  (std::string, Name));

JSON_TYPE(RestoredPolicy,
  (std::string, Name));

JSON_TYPE(RestoredVariable,
  (std::string, Namespace),
  (std::string, Path));

JSON_TYPE(RestoreStatus,
  (bool, Held),
  (std::uint64_t, NodesWaiting),
  (std::uint64_t, NodesUnheard),
  (Omittable<DateText>, RestoredAt),
  (Omittable<DateText>, SavedAt),
  (std::vector<RestoreStop>, Stops),
  (std::vector<RestoreStart>, Starts),
  (std::vector<RestoredToken>, Tokens),
  (std::vector<RestoredPolicy>, Policies),
  (std::vector<RestoredVariable>, Variables),
// Roles, auth methods and binding rules.
(std::vector<RestoredPolicy>, SignIn));

}  // namespace drover::api::types
