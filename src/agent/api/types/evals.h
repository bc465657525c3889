// Evaluations, and what they could not place.
#pragma once

#include "base/json_type.h"

namespace drover::api::types {

using Counts = std::map<std::string, int, std::less<>>;

JSON_TYPE(Rejection,
  (std::string, NodeID),
  (std::string, NodeName),
  (std::string, NodeClass),
  (std::string, Reason));

JSON_TYPE(PlacementFailure,
  (std::int64_t, NodesInPool),
  (Counts, NodesAvailable),
  (std::int64_t, NodesEvaluated),
  (std::int64_t, NodesFiltered),
  (Counts, ConstraintFiltered),
  (std::int64_t, NodesExhausted),
  (Counts, DimensionExhausted),
  (Counts, ClassFiltered),
  (Counts, ClassExhausted),
  (std::int64_t, CoalescedFailures),
  (std::vector<Rejection>, Nodes));

// Placement failures by group, or null if there are none.
using PlacementFailures = std::optional<Keyed<PlacementFailure>>;

JSON_TYPE(Evaluation,
  (std::string, ID),
  (std::string, Namespace),
  (std::string, JobID),
  (std::uint64_t, JobModifyIndex),
  (std::string, Type),
  (std::int64_t, Priority),
  (std::string, TriggeredBy),
  (std::string, Status),
  (std::string, StatusDescription),
  (std::string, PreviousEval),
  (std::string, BlockedEval),
  (std::string, NextEval),
  (std::string, NodeID),
  (std::string, DeploymentID),
  // Always 0: Nomad keeps it beside WaitUntil, and templates name it.
  (Duration, Wait),
  (Omittable<DateText>, WaitUntil),
  (PlacementFailures, FailedTGAllocs),
  (Keyed<int>, QueuedAllocations),
  (std::uint64_t, CreateIndex),
  (std::uint64_t, ModifyIndex),
  (Instant, CreateTime),
  (Instant, ModifyTime));

}  // namespace drover::api::types
