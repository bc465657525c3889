// Variables.
#pragma once

#include "base/json_type.h"

namespace drover::api::types {

// The two times are as in "15s".
JSON_TYPE(VariableLock,
  (std::string, ID),
  (std::string, TTL),
  (std::string, LockDelay));

JSON_TYPE(Variable,
  (std::string, Namespace),
  (std::string, Path),
  // A list shows no items.
  (Omittable<StringMap>, Items),
  // Only its holder and a management token see it.
  (Omittable<VariableLock>, Lock),
  (std::uint64_t, CreateIndex),
  (std::uint64_t, ModifyIndex),
  (Instant, CreateTime),
  (Instant, ModifyTime));

}  // namespace drover::api::types
