// Allocations and their tasks.
#pragma once

#include "agent/api/types/jobs.h"
#include "base/json_type.h"

namespace drover::api::types {

using ClientStatus = OneOf<"pending|running|complete|failed|lost|unknown">;
using Outcome = OneOf<"|succeeded|failed|interrupted|lost">;

// Nomad repeats some of an event's details as typed fields of their own.
JSON_TYPE(TaskEvent,
  (std::string, Type),
  (Instant, Time),
  (std::string, DisplayMessage),
  (StringMap, Details),
  (std::string, Message),
  (bool, FailsTask),
  (std::int64_t, ExitCode),
  (std::int64_t, Signal),
  (Duration, KillTimeout),
  (std::int64_t, StartDelay),
  (std::string, RestartReason),
  (std::string, TaskSignal),
  (Omittable<std::string>, DriverError),
  (Omittable<std::string>, DriverMessage),
  (Omittable<std::string>, DownloadError),
  (Omittable<std::string>, SetupError));

using TaskPhase = OneOf<"pending|running|dead">;
JSON_TYPE(TaskState,
  (TaskPhase, State),
  (bool, Failed),
  (std::int64_t, Restarts),
  (std::optional<DateText>, StartedAt),
  (std::optional<DateText>, FinishedAt),
  (std::optional<DateText>, LastRestart),
  (std::vector<TaskEvent>, Events));

JSON_TYPE(StopOrder,
  (std::string, Cause),
  (Instant, Since),
  (Instant, Deadline),
  (bool, OverrodeBudget));

JSON_TYPE(AllocHealth,
  (bool, Canary),
  (DateText, Timestamp),
  (std::optional<bool>, Healthy),
  (std::uint64_t, ModifyIndex));

JSON_TYPE(Transition,
  (bool, Migrate));

JSON_TYPE(SetMembership,
  (std::string, Name),
  (std::string, Member),
  (std::int64_t, Rank),
  (std::int64_t, Attempt),
  (std::int64_t, JobAttempt));

JSON_TYPE(RescheduleEvent,
  (Instant, RescheduleTime),
  (Duration, Delay),
  (std::string, PrevAllocID),
  (std::string, PrevNodeID));

JSON_TYPE(Reschedules,
  (std::vector<RescheduleEvent>, Events));

JSON_TYPE(AllocPort,
  (std::string, Label),
  (std::int64_t, Value),
  (std::int64_t, To),
  (std::string, HostIP),
  (std::string, HostNetwork),
  (bool, IgnoreCollision));

JSON_TYPE(AllocDns,
  (Strings, Servers),
  (Strings, Searches),
  (Strings, Options));

JSON_TYPE(AllocCni,
  (StringMap, Args));

JSON_TYPE(AllocNetwork,
  (std::string, IP),
  (std::string, Mode),
  (std::vector<AllocPort>, ReservedPorts),
  (std::vector<AllocPort>, DynamicPorts),
  (std::string, Hostname),
  (Omittable<AllocDns>, DNS),
  (Omittable<AllocCni>, CNI));

JSON_TYPE(AllocNetworkStatus,
  (std::string, InterfaceName),
  (std::string, Address),
  (std::string, AddressIPv6),
  (std::optional<AllocDns>, DNS));

JSON_TYPE(TaskCpu,
  (std::int64_t, CpuShares),
  (std::vector<int>, ReservedCores));

JSON_TYPE(TaskMemory,
  (std::int64_t, MemoryMB),
  (std::int64_t, MemoryMaxMB));

JSON_TYPE(TaskAllotment,
  (TaskCpu, Cpu),
  (TaskMemory, Memory));

JSON_TYPE(SharedAllotment,
  (std::int64_t, DiskMB),
  (Omittable<std::vector<AllocNetwork>>, Networks),
  (std::vector<AllocPort>, Ports));

JSON_TYPE(Allotment,
  (Keyed<TaskAllotment>, Tasks),
  (SharedAllotment, Shared));

// LegacyResources and LegacyTaskResources are older forms, without which Nomad's command line
// crashes.
JSON_TYPE(LegacyResources,
  (std::int64_t, CPU),
  (std::int64_t, MemoryMB),
  (std::int64_t, MemoryMaxMB),
  (std::int64_t, DiskMB),
  (Omittable<std::vector<AllocNetwork>>, Networks));

JSON_TYPE(LegacyTaskResources,
  (std::int64_t, CPU),
  (std::int64_t, Cores),
  (std::int64_t, MemoryMB),
  (std::int64_t, MemoryMaxMB));

JSON_TYPE(AllocationStub,
  (std::string, ID),
  (std::string, EvalID),
  (std::string, Name),
  (std::string, Namespace),
  (std::string, NodeID),
  (std::string, NodeName),
  (std::string, JobID),
  (std::string, JobType),
  (std::uint64_t, JobVersion),
  (std::string, TaskGroup),
  (std::string, DesiredStatus),
  (std::string, DesiredDescription),
  (types::ClientStatus, ClientStatus),
  (std::string, ClientDescription),
  (std::string, DeploymentID),
  (std::optional<AllocHealth>, DeploymentStatus),
  (types::Outcome, Outcome),
  (std::optional<StopOrder>, Stop),
  (Transition, DesiredTransition),
  (Omittable<SetMembership>, JobSet),
  (std::string, PreviousAllocation),
  (std::string, NextAllocation),
  (std::string, FollowupEvalID),
  (std::string, PreemptedByAllocation),
  (Strings, PreemptedAllocations),
  (std::optional<Reschedules>, RescheduleTracker),
  (std::uint64_t, CreateIndex),
  (std::uint64_t, ModifyIndex),
  (Instant, CreateTime),
  (Instant, ModifyTime),
  (Omittable<Keyed<TaskState>>, TaskStates),
  (Omittable<AllocNetworkStatus>, NetworkStatus),
  (Omittable<Allotment>, AllocatedResources));

JSON_SUBTYPE(Allocation, AllocationStub,
  (LegacyResources, Resources),
  (LegacyResources, SharedResources),
  (std::uint64_t, AllocModifyIndex),
  (Keyed<LegacyTaskResources>, TaskResources),
  (StringMap, Metrics),
  (types::Job, Job));

inline bool has_ended(const AllocationStub& alloc) {
  return alloc.ClientStatus == "complete" || alloc.ClientStatus == "failed" ||
         alloc.ClientStatus == "lost";
}

}  // namespace drover::api::types
