// The whole cluster at a glance: its troubles, its map, and what a search finds.
#pragma once

#include "agent/api/types/jobs.h"
#include "agent/api/types/nodes.h"
#include "agent/api/types/reasons.h"
#include "base/json_type.h"

namespace drover::api::types {

JSON_TYPE(TaskFailure,
  (std::string, AllocID),
  (std::string, Task),
  (std::string, Message),
  (Instant, Time));

JSON_TYPE(Trouble,
  (types::Kind, Kind),
  (std::string, ID),
  (std::string, Name),
  (std::string, Namespace),
  (std::string, State),
  (bool, Failing),
  (std::optional<TaskFailure>, Failure),
  (std::vector<Reason>, Reasons));

JSON_TYPE(NodeCounts,
  (std::int64_t, Ready),
  (std::int64_t, Draining),
  (std::int64_t, Ineligible),
  (std::int64_t, NotReady),
  (std::int64_t, Down));

JSON_TYPE(Share,
  (std::int64_t, Total),
  (std::int64_t, Used));

JSON_TYPE(ClusterCapacity,
  (Share, CPU),
  (Share, MemoryMB),
  (Share, DiskMB));

JSON_TYPE(AllocCounts,
  (std::int64_t, Starting),
  (std::int64_t, Running),
  (std::int64_t, Unknown));

// Zones, Nodes and Capacity are null for a caller who may not read nodes.
JSON_TYPE(Overview,
  (std::vector<Trouble>, Troubles),
  (std::uint64_t, MoreTroubles),
  (JobCounts, Jobs),
  (AllocCounts, Allocations),
  (std::optional<std::vector<Zone>>, Zones),
  (std::optional<NodeCounts>, Nodes),
  (std::optional<ClusterCapacity>, Capacity));

using MapAllocationState = OneOf<"starting|running|stopping|unknown">;
JSON_TYPE(MapAllocation,
  (std::string, Name),
  (std::string, JobID),
  (std::string, Namespace),
  (std::string, ID),
  (MapAllocationState, State));

using MapNodeStatus = OneOf<"ready|down|not ready">;
JSON_TYPE(MapNode,
  (std::string, ID),
  (std::string, Name),
  (MapNodeStatus, Status),
  (bool, Eligible),
  (bool, Draining),
  (std::int64_t, CPU),
  (std::int64_t, Memory),
  (std::int64_t, Count),
  (Strings, Taints),
  (std::vector<MapAllocation>, Allocations));

JSON_TYPE(MapZone,
  (std::string, Name),
  (std::string, State),
  (std::vector<MapNode>, Nodes));

using MoveState = OneOf<"waiting|starting|stopping">;
JSON_TYPE(Move,
  (std::string, Name),
  (std::string, JobID),
  (std::string, Namespace),
  (std::string, AllocID),
  (std::string, From),
  (std::string, To),
  (std::string, NextID),
  (MoveState, State));

JSON_TYPE(ClusterMap,
  (bool, Detailed),
  (std::vector<MapZone>, Zones),
  (std::vector<Move>, Moves));

JSON_TYPE(Match,
  (types::Kind, Kind),
  (std::string, ID),
  (std::string, Name),
  (std::string, Namespace),
  (std::string, JobID));

// Both maps are keyed by the kind of object.
JSON_TYPE(PrefixMatches,
  (Keyed<Strings>, Matches),
  (Keyed<bool>, Truncations));

}  // namespace drover::api::types
