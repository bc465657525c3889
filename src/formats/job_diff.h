#pragma once

#include "base/json.h"
#include "model/job.h"

namespace drover::formats {

// The difference between two jobs, in the shape of Nomad's JobDiff. `old` is null for a new job.
// Each task says whether its change forces a new allocation.
Json diff_jobs(const model::Job* old, const model::Job& next);

}  // namespace drover::formats
