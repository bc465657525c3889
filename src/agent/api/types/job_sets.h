// Job sets, in the shape of the Kubernetes object.
#pragma once

#include "base/json_type.h"

namespace drover::api::types {

// The manifest's other metadata, such as labels.
struct OtherMetadata {
  JsonObject others;
};
void write_fields(JsonWriter& out, const OtherMetadata& metadata);
inline void read_fields(const Json&, OtherMetadata&) {}

JSON_SUBTYPE(SetMetadata, OtherMetadata,
  (std::string, name),
  (std::string, namespace_),
  (std::string, uid),
  (std::string, resourceVersion),
  (DateText, creationTimestamp),
  (Omittable<DateText>, deletionTimestamp));

JSON_TYPE(SetCondition,
  (std::string, type),
  (std::string, status),
  (std::string, reason),
  (std::string, message),
  (DateText, lastTransitionTime));

JSON_TYPE(SetAttempt,
  (std::int64_t, attempt),
  (DateText, startTime),
  (DateText, endTime),
  (std::string, cause));

JSON_TYPE(SetEvent,
  (DateText, time),
  (std::string, reason),
  (std::string, message));

JSON_TYPE(ReplicatedJobStatus,
  (std::string, name),
  (std::int64_t, ready),
  (std::int64_t, succeeded),
  (std::int64_t, failed),
  (std::int64_t, active),
  (std::int64_t, suspended),
  (std::vector<int>, jobRestarts),
  (std::vector<int>, jobRestartsCountTowardsMax));

JSON_TYPE(ChildJob,
  (std::string, name),
  (std::string, replicatedJob),
  (std::string, state),
  (std::string, reason),
  (std::string, message),
  (std::int64_t, completions),
  (std::int64_t, active),
  (std::int64_t, ready),
  (std::int64_t, succeeded),
  (std::int64_t, failed),
  (std::int64_t, restarts));

using SetState = OneOf<"running|restarting|suspended|completed|failed|deleted">;
// Events omit the last five fields, and lists omit the last three.
JSON_TYPE(SetStatus,
  (SetState, state),
  (std::uint64_t, createIndex),
  (std::string, terminalState),
  (std::int64_t, restarts),
  (std::int64_t, restartsCountTowardsMax),
  (DateText, attemptStartTime),
  (Omittable<DateText>, completionTime),
  (Omittable<DateText>, expirationTime),
  (std::vector<SetCondition>, conditions),
  (std::vector<SetAttempt>, earlierAttempts),
  (std::vector<SetEvent>, events),
  (Omittable<std::vector<ReplicatedJobStatus>>, replicatedJobsStatus),
  (Omittable<std::int64_t>, activeMembers),
  (Omittable<Strings>, groups),
  (Omittable<Strings>, tasks),
  (Omittable<std::vector<ChildJob>>, jobs));

JSON_TYPE(JobSet,
  (std::string, apiVersion),
  (std::string, kind),
  (SetMetadata, metadata),
  // The spec is the one in the submitted manifest.
  (Json, spec),
  (SetStatus, status));

JSON_TYPE(SubmittedSet,
  (std::string, Name),
  (std::string, Namespace),
  // The UID is empty if no set has that name yet.
  (std::string, UID),
  (bool, Suspended),
  (std::optional<std::int64_t>, TTLSeconds));

JSON_TYPE(SubmittedSets,
  (std::vector<SubmittedSet>, JobSets),
  (std::string, Warnings),
  (std::uint64_t, Index));

}  // namespace drover::api::types
