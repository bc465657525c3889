// How this feature's records are stored.
#pragma once

#include "base/layout.h"
#include "core/cluster/sets/records.h"

namespace drover::cluster {

LAYOUT(Ruling, FIELD(1, has_succeeded), FIELD(2, reason), FIELD(3, message), FIELD(4, at))
LAYOUT(Restarts, FIELD(1, count), FIELD(2, charged), FIELD(3, delay), FIELD(4, not_before))
LAYOUT(Part, FIELD(1, started_at), FIELD(2, failures), FIELD(3, ruling), FIELD(4, restarts))
LAYOUT(SetCondition, FIELD(1, type), FIELD(2, holds), FIELD(3, reason), FIELD(4, message),
       FIELD(5, since))
LAYOUT(SetEvent, FIELD(1, time), FIELD(2, reason), FIELD(3, message))
LAYOUT(Attempt, FIELD(1, number), FIELD(2, began), FIELD(3, ended), FIELD(4, cause))
LAYOUT(SetRecord, FIELD(1, serial), FIELD(2, stamps), FIELD(3, id), FIELD(4, key), FIELD(5, spec),
       FIELD(6, is_suspended), FIELD(7, restarts), FIELD(8, attempt_began), FIELD(9, verdict),
       FIELD(10, deleted_at), FIELD(11, urgency), FIELD(12, conditions), FIELD(13, events),
       FIELD(14, attempts))

}  // namespace drover::cluster
