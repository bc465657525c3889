// What a drain, a failure or a rebalance would do.
#pragma once

#include "agent/api/types/evals.h"
#include "agent/api/types/reasons.h"
#include "base/json_type.h"

namespace drover::api::types {

JSON_TYPE(ForecastMove,
  (std::string, AllocID),
  (std::string, Name),
  (std::string, JobID),
  (std::string, Namespace),
  (std::string, Cause),
  (Duration, After),
  (bool, OverridesBudget),
  (std::string, From),
  (std::string, FromName),
  (Omittable<std::string>, To),
  (Omittable<std::string>, ToName));

JSON_TYPE(Unplaced,
  (std::string, JobID),
  (std::string, Namespace),
  (std::string, TaskGroup),
  (std::int64_t, Count),
  (bool, HasBudget),
  (PlacementFailures, FailedTGAllocs));

JSON_TYPE(Forecast,
  (std::vector<ForecastMove>, Moves),
  (std::vector<ForecastMove>, Stops),
  (std::vector<types::Unplaced>, Unplaced),
  (std::vector<Reason>, Blocked),
  (drover::Duration, Duration),
  (bool, Finishes));

}  // namespace drover::api::types
