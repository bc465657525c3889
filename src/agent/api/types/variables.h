// Variables.
#pragma once

#include "base/json_type.h"

namespace drover::api::types {

JSON_TYPE(Variable,
  (std::string, Namespace),
  (std::string, Path),
  // A list shows no items.
  (Omittable<StringMap>, Items),
  (std::uint64_t, CreateIndex),
  (std::uint64_t, ModifyIndex),
  (Instant, CreateTime),
  (Instant, ModifyTime));

}  // namespace drover::api::types
