// Deployments.
#pragma once

#include "base/json_type.h"

namespace drover::api::types {

JSON_TYPE(Rollout,
  (bool, AutoRevert),
  (bool, AutoPromote),
  (Duration, ProgressDeadline),
  // The date is in the year 1 if there is no deadline.
  (DateText, RequireProgressBy),
  (bool, Promoted),
  (std::int64_t, DesiredCanaries),
  (std::int64_t, DesiredTotal),
  (std::int64_t, PlacedAllocs),
  (std::int64_t, HealthyAllocs),
  (std::int64_t, UnhealthyAllocs),
  // The list includes canaries that have ended.
  (Strings, PlacedCanaries));

JSON_TYPE(Deployment,
  (std::string, ID),
  (std::string, Namespace),
  (std::string, JobID),
  (std::uint64_t, JobVersion),
  (std::uint64_t, JobModifyIndex),
  (std::uint64_t, JobSpecModifyIndex),
  (std::uint64_t, JobCreateIndex),
  (bool, IsMultiregion),
  (bool, IsRollback),
  (std::string, Status),
  (std::string, StatusDescription),
  (Keyed<Rollout>, TaskGroups),
  (std::uint64_t, CreateIndex),
  (std::uint64_t, ModifyIndex),
  (Instant, CreateTime),
  (Instant, ModifyTime));

}  // namespace drover::api::types
