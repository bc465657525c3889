// How this feature's records are stored.
#pragma once

#include "base/layout.h"
#include "core/cluster/nodes/records.h"

namespace drover::cluster {

LAYOUT(NodeEvent, FIELD(1, time), FIELD(2, message))
LAYOUT(DrainSpec, FIELD(1, deadline), FIELD(2, ignore_system_jobs), FIELD(3, meta), FIELD(4, force),
       FIELD(5, is_nodes_own))
ENUM_LAYOUT(DrainStatus, kDraining, kComplete, kCanceled)
LAYOUT(Drain, FIELD(1, spec), FIELD(2, status), FIELD(3, started_at), FIELD(4, updated_at),
       FIELD(5, empty_by), FIELD(6, system_from), FIELD(7, has_cordoned))
LAYOUT(NodeTermination, FIELD(1, notice), FIELD(2, heard_at), FIELD(3, has_cordoned),
       FIELD(4, has_drained), FIELD(5, operators_drain))
LAYOUT(NodeRecord, FIELD(1, serial), FIELD(2, stamps), FIELD(3, node), FIELD(4, secret_digest),
       FIELD(5, down_since), FIELD(6, eligible), FIELD(7, purged), FIELD(8, events),
       FIELD(9, taints), FIELD(10, taint_due), FIELD(11, vacant_since), FIELD(12, counts),
       FIELD(13, drain), FIELD(14, pins), FIELD(15, termination))
ENUM_LAYOUT(ZoneState, kNormal, kPartialDisruption, kFullDisruption)
LAYOUT(Zone, FIELD(1, serial), FIELD(2, stamps), FIELD(3, name), FIELD(4, state), FIELD(5, rate),
       FIELD(6, last_turn))

}  // namespace drover::cluster
