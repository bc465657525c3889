#pragma once

#include "base/json.h"
#include "lang/hcl/value.h"

namespace drover::hcl {

// A number that is not a 64-bit integer becomes the nearest double.
Json to_json(const Value& value);
Value from_json(const Json& json);

}  // namespace drover::hcl
