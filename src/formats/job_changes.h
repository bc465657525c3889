// What the schema says of a job's keys once it runs. A member that it says nothing of replaces the
// allocation when it changes.
#pragma once

#include "formats/schema.h"
#include "model/job.h"

namespace drover::formats {

// Whether a process that was started for one would serve for the other.
bool same_process(const model::Task& a, const model::Task& b);
// The same for all of an allocation. If not, an update replaces it. False if either job lacks the
// group.
bool same_work(const model::Job& a, const model::Job& b, std::string_view group);

// Those that a node must have in order to run the group as it is written.
std::vector<std::string_view> features_needed(const model::Job& job, const model::Group& group);

}  // namespace drover::formats
