// Jobs, their versions and their summaries.
#pragma once

#include "base/json_type.h"
#include "formats/job_diff.h"
#include "model/job.h"

namespace drover::model {

void write_fields(JsonWriter& out, const Job& job);
void read_fields(const Json& json, Job& job);

}  // namespace drover::model

namespace drover::api::types {

using JobStatus = OneOf<"pending|running|dead">;

JSON_TYPE(VersionTag,
  (std::string, Name),
  (std::string, Description),
  (Instant, TaggedTime));

JSON_SUBTYPE(TagReceipt, VersionTag,
  (std::uint64_t, Index));

JSON_TYPE(JobAction,
  (std::string, Name),
  (std::string, Command),
  (std::optional<Strings>, Args),
  (std::string, TaskGroupName),
  (std::string, TaskName));

JSON_TYPE(ScalingPolicyStub,
  (std::string, ID),
  (bool, Enabled),
  (std::string, Type),
  (StringMap, Target),
  (std::uint64_t, CreateIndex),
  (std::uint64_t, ModifyIndex));

JSON_SUBTYPE(ScalingPolicy, ScalingPolicyStub,
  (std::int64_t, Min),
  (std::int64_t, Max),
  (RawJson, Policy));

// The keys inherited from model::Job are those of the job file's schema.
JSON_SUBTYPE(Job, model::Job,
  (JobStatus, Status),
  (std::string, StatusDescription),
  (Instant, SubmitTime),
  (std::uint64_t, CreateIndex),
  (std::uint64_t, ModifyIndex),
  (std::uint64_t, JobModifyIndex),
  (Json, Multiregion),
  (std::uint64_t, Version),
  (bool, Stable),
  (std::optional<types::VersionTag>, VersionTag));

JSON_TYPE(GroupSummary,
  (std::int64_t, Queued),
  (std::int64_t, Starting),
  (std::int64_t, Running),
  (std::int64_t, Complete),
  (std::int64_t, Failed),
  (std::int64_t, Lost),
  (std::int64_t, Unknown));

JSON_TYPE(JobCounts,
  (std::int64_t, Pending),
  (std::int64_t, Running),
  (std::int64_t, Dead));

JSON_TYPE(JobSummary,
  (std::string, JobID),
  (std::string, Namespace),
  (std::uint64_t, CreateIndex),
  (std::uint64_t, ModifyIndex),
  (std::int64_t, SlotsFailed),
  (JobCounts, Children),
  (Keyed<GroupSummary>, Summary));

JSON_TYPE(JobStub,
  (std::string, ID),
  (std::string, Name),
  (std::string, Namespace),
  (Strings, Datacenters),
  (std::string, NodePool),
  (std::string, Type),
  (std::int64_t, Priority),
  (bool, Stop),
  (std::string, ParentID),
  (bool, Periodic),
  (bool, ParameterizedJob),
  (JobStatus, Status),
  (std::string, StatusDescription),
  (Instant, SubmitTime),
  (std::uint64_t, CreateIndex),
  (std::uint64_t, ModifyIndex),
  (std::uint64_t, JobModifyIndex),
  (Json, Multiregion),
  (types::JobSummary, JobSummary),
  (Omittable<StringMap>, Meta));

JSON_TYPE(JobVersions,
  (std::vector<Job>, Versions),
  (std::optional<std::vector<formats::Diff>>, Diffs));

JSON_TYPE(Submission,
  (std::string, Source),
  (std::string, Format),
  (StringMap, VariableFlags),
  (std::string, Variables),
  (std::string, JobID),
  (std::string, Namespace),
  (std::uint64_t, JobModifyIndex),
  (std::uint64_t, Version));

JSON_TYPE(ScaleEvent,
  (Instant, Time),
  (std::int64_t, PreviousCount),
  (std::string, Message),
  (bool, Error),
  (RawJson, Meta),
  (std::uint64_t, CreateIndex),
  (std::string, EvalID),
  (Omittable<std::int64_t>, Count));

JSON_TYPE(GroupScale,
  (std::int64_t, Desired),
  (std::int64_t, Placed),
  (std::int64_t, Running),
  (std::int64_t, Healthy),
  (std::int64_t, Unhealthy),
  (std::vector<ScaleEvent>, Events));

JSON_TYPE(ScaleStatus,
  (std::string, JobID),
  (std::string, Namespace),
  (bool, JobStopped),
  (std::uint64_t, JobCreateIndex),
  (std::uint64_t, JobModifyIndex),
  (Keyed<GroupScale>, TaskGroups));

}  // namespace drover::api::types
