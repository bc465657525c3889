#pragma once

#include "base/json.h"
#include "model/problem.h"

namespace drover::formats {

// contained: whether a job's JSON is small enough to fill in its defaults, which can expand a few
// bytes to kilobytes. If not, a problem is reported to `place`.
bool fits_limits(const Json& job, const model::Place& place);

}  // namespace drover::formats
