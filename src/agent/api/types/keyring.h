// What may be known of root keys.
#pragma once

#include "base/json_type.h"

namespace drover::api::types {

JSON_TYPE(RootKey, (std::string, KeyID), (std::string, Algorithm), (OneOf<"active|inactive|prepublished|removed">, State), (Instant, CreateTime), (Instant, PublishTime), (std::uint64_t, CreateIndex), (std::uint64_t, ModifyIndex));
JSON_TYPE(Rotated, (RootKey, Key), (std::uint64_t, Index));

}  // namespace drover::api::types
