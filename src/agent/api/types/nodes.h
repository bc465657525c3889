// Nodes and zones, as a server knows them.
#pragma once

#include "base/json_type.h"

namespace drover::api::types {

JSON_TYPE(DrainStrategy,
  // The deadline is 0 if the drain has none.
  (Duration, Deadline),
  (bool, IgnoreSystemJobs),
  (bool, Force),
  (DateText, StartedAt),
  (Omittable<DateText>, ForceDeadline));

JSON_TYPE(TerminationNotice,
  (std::string, Cause),
  (Omittable<DateText>, Deadline));

JSON_TYPE(DrainRecord,
  (std::string, Status),
  (DateText, StartedAt),
  (DateText, UpdatedAt),
  (StringMap, Meta));

JSON_TYPE(Taint,
  (std::string, Key),
  (std::string, Value),
  (std::string, Effect),
  (Instant, TimeAdded));

JSON_TYPE(Driver,
  (bool, Detected),
  (bool, Healthy),
  (std::string, HealthDescription),
  (DateText, UpdateTime),
  (StringMap, Attributes));

JSON_TYPE(NodeCpu,
  (std::int64_t, CpuShares),
  (std::int64_t, TotalCpuCores),
  (Omittable<std::vector<int>>, ReservableCpuCores));

JSON_TYPE(NodeMemory,
  (std::int64_t, MemoryMB));

JSON_TYPE(NodeDisk,
  (std::int64_t, DiskMB));

JSON_TYPE(ReservedNetworks,
  (std::string, ReservedHostPorts));

JSON_TYPE(NodeResources,
  (NodeCpu, Cpu),
  (NodeMemory, Memory),
  (NodeDisk, Disk),
  (std::int64_t, MinDynamicPort),
  (std::int64_t, MaxDynamicPort));

JSON_TYPE(ReservedResources,
  (NodeCpu, Cpu),
  (NodeMemory, Memory),
  (NodeDisk, Disk),
  (ReservedNetworks, Networks));

using NodeStatus = OneOf<"ready|down">;
using Eligibility = OneOf<"eligible|ineligible">;
JSON_TYPE(NodeStub,
  (std::string, ID),
  (std::string, Name),
  (std::string, Address),
  (std::string, Datacenter),
  (std::string, NodeClass),
  (std::string, NodePool),
  (std::string, Version),
  (NodeStatus, Status),
  (std::string, StatusDescription),
  (std::string, Zone),
  (std::string, InstanceID),
  (Eligibility, SchedulingEligibility),
  (std::uint64_t, CreateIndex),
  (std::uint64_t, ModifyIndex),
  (bool, Drain),
  (std::optional<types::DrainStrategy>, DrainStrategy),
  (Omittable<types::TerminationNotice>, TerminationNotice),
  (std::optional<DrainRecord>, LastDrain),
  (std::vector<Taint>, Taints),
  (Keyed<Driver>, Drivers),
  (types::NodeResources, NodeResources),
  (types::ReservedResources, ReservedResources));

// What a list gives with `os=true`.
JSON_SUBTYPE(NodeStubWithSystem, NodeStub,
  (StringMap, Attributes));

JSON_TYPE(HostVolume,
  (std::string, Name),
  (std::string, Path),
  (bool, ReadOnly));

JSON_TYPE(HostNetwork,
  (std::string, Name),
  (std::string, Address),
  (std::string, CIDR),
  (std::string, Interface),
  (std::string, ReservedPorts));

JSON_TYPE(NodeEvent,
  (std::string, Message),
  (std::string, Subsystem),
  (DateText, Timestamp));

JSON_SUBTYPE(Node, NodeStub,
  // HTTPAddr is left empty, so that Nomad's command line sends everything through the agent that it
  // asked.
  (std::string, HTTPAddr),
  (StringMap, Attributes),
  (StringMap, Meta),
  (Duration, MaxKillTimeout),
  (std::int64_t, StatusUpdatedAt),
  (Keyed<HostVolume>, HostVolumes),
  (Keyed<HostNetwork>, HostNetworks),
  // By mode, why it cannot be used. Empty if it can.
  (StringMap, NetworkModes),
  (std::string, ClusterSubnet),
  (std::vector<NodeEvent>, Events));

JSON_TYPE(Zone,
  (std::string, Name),
  (std::string, State),
  (std::int64_t, Nodes),
  (std::int64_t, Unhealthy),
  (double, Rate),
  (std::int64_t, Waiting),
  (bool, Held));

}  // namespace drover::api::types
