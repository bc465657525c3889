// Uses the schema to decide what a change to a running job requires. A change to a member that the
// schema does not mention replaces the allocation.
#pragma once

#include "formats/schema.h"
#include "model/job.h"

namespace drover::formats {

// Whether a process that was started for task `a` can keep running as task `b`.
bool same_process(const model::Task& a, const model::Task& b);
// Whether an allocation of `group` in job `a` can keep running under job `b`. If not, an update
// replaces it. False if either job lacks the group.
bool same_work(const model::Job& a, const model::Job& b, std::string_view group);

// The features that a node must have in order to run the group as it is written.
std::vector<std::string_view> features_needed(const model::Job& job, const model::Group& group);

}  // namespace drover::formats
