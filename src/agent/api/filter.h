#pragma once

#include <functional>

#include "base/json.h"

namespace drover::api {

// Whether a record, in its JSON form, passes. Naming a field that it lacks is an error.
using Filter = std::function<Result<bool>(const Json&)>;

// Nomad's filter language: ==, !=, in, contains, matches, is empty and is nil, each of which may be
// negated, joined by and, or and not, and applied to items by any and all.
Result<Filter> parse_filter(std::string_view text);

}  // namespace drover::api
