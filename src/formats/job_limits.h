#pragma once

#include "base/json.h"
#include "model/problem.h"

namespace drover::formats {

// contained: whether a job's JSON is small enough for its defaults to be filled in, which makes a
// few bytes into kilobytes. If not, a problem is noted.
bool fits_limits(const Json& job, const model::Place& place);

}  // namespace drover::formats
