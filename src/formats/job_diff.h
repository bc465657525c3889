#pragma once

#include "base/json_type.h"
#include "model/job.h"

namespace drover::formats {

using Change = OneOf<"Added|Deleted|Edited|None">;

JSON_TYPE(FieldDiff,
  (Change, Type),
  (std::string, Name),
  (std::string, Old),
  (std::string, New),
  (Omittable<Strings>, Annotations));

// The diff of a job, which has an ID and no name, or of a group, a task or any block in them.
JSON_TYPE(Diff,
  (Change, Type),
  (Omittable<std::string>, ID),
  (Omittable<std::string>, Name),
  (std::vector<FieldDiff>, Fields),
  (std::vector<Diff>, Objects),
  (Omittable<std::vector<Diff>>, TaskGroups),
  (Omittable<std::vector<Diff>>, Tasks),
  (Omittable<Strings>, Annotations),
  (Omittable<Keyed<int>>, Updates));

// The difference between two jobs, in the shape of Nomad's JobDiff. `old` is null for a new job.
// Each task says whether its change forces a new allocation.
Diff diff_jobs(const model::Job* old, const model::Job& next);

}  // namespace drover::formats
