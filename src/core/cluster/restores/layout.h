// How this feature's records are stored.
#pragma once

#include "base/layout.h"
#include "core/cluster/restores/records.h"

namespace drover::cluster {

ENUM_LAYOUT(RestoreStatus, kHeld, kResumed, kConfirmed)
LAYOUT(Outgoing, FIELD(1, tokens), FIELD(2, variables), FIELD(3, policies), FIELD(4, jobs),
       FIELD(5, sign_in_indexes))
LAYOUT(Restoration, FIELD(1, serial), FIELD(2, stamps), FIELD(3, era), FIELD(4, status),
       FIELD(5, saved_at), FIELD(6, earlier_eras), FIELD(7, outgoing))
LAYOUT(ReportedAlloc, FIELD(1, serial), FIELD(2, stamps), FIELD(3, id), FIELD(4, node),
       FIELD(5, node_name), FIELD(6, datacenter), FIELD(7, job), FIELD(8, group),
       FIELD(9, services))

}  // namespace drover::cluster
