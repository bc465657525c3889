// Namespaces and node pools.
#pragma once

#include "base/json_type.h"

namespace drover::api::types {

JSON_TYPE(Scope,
  (std::string, Name),
  (std::string, Description),
  (StringMap, Meta),
  (std::uint64_t, CreateIndex),
  (std::uint64_t, ModifyIndex));

}  // namespace drover::api::types
