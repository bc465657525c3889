// What checking or planning a job gives.
#pragma once

#include "agent/api/types/allocs.h"
#include "agent/api/types/evals.h"
#include "base/json_type.h"

namespace drover::api::types {

JSON_TYPE(Validation,
  (bool, DriverConfigValidated),
  (std::string, Error),
  (std::string, Warnings),
  (std::optional<Strings>, ValidationErrors));

JSON_TYPE(GroupChanges,
  (std::int64_t, Place),
  (std::int64_t, DestructiveUpdate),
  (std::int64_t, InPlaceUpdate),
  (std::int64_t, Stop),
  (std::int64_t, Ignore),
  (std::int64_t, Migrate),
  (std::int64_t, Canary),
  (std::int64_t, Preemptions));

JSON_TYPE(PlanAnnotations,
  (std::vector<AllocationStub>, PreemptedAllocs),
  (Keyed<GroupChanges>, DesiredTGUpdates));

JSON_TYPE(Plan,
  (std::optional<formats::Diff>, Diff),
  (PlanAnnotations, Annotations),
  (PlacementFailures, FailedTGAllocs),
  (std::optional<DateText>, NextPeriodicLaunch),
  (std::uint64_t, JobModifyIndex),
  (Json, CreatedEvals),
  (std::string, Warnings),
  (std::uint64_t, Index));

}  // namespace drover::api::types
