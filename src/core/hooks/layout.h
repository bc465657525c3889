// How the hook handler's records are stored.
#pragma once

#include "base/layout.h"
#include "core/hooks/calls.h"
#include "core/hooks/record.h"

namespace drover::hooks {

LAYOUT(Terms, FIELD(1, heartbeat_timeout), FIELD(2, global_timeout))

ENUM_LAYOUT(Step, kFinding, kQueued, kDraining, kPausing, kForcing, kDeregistering, kConfirming,
            kCompleting, kRemoving, kDone, kPooled, kReopening)
ENUM_LAYOUT(Release, kNone, kTimeToProcess, kApiWait)
ENUM_LAYOUT(Ending, kNone, kContinue, kAbandon, kElsewhere)
ENUM_LAYOUT(Notice::Kind, kHook, kSpot, kRebalance)
LAYOUT(Notice, FIELD(1, kind), FIELD(2, instance), FIELD(3, time), FIELD(4, group), FIELD(5, hook),
       FIELD(6, token), FIELD(7, request_id), FIELD(8, is_surely_ours), FIELD(9, returns_to_pool))
LAYOUT(Hold, FIELD(1, notice), FIELD(2, terms), FIELD(3, beat_at), FIELD(4, ending))
LAYOUT(Record, FIELD(1, serial), FIELD(2, instance), FIELD(3, began), FIELD(4, holds),
       FIELD(5, spot_warned_at), FIELD(6, step), FIELD(7, node), FIELD(8, attempt),
       FIELD(9, first_attempt_at), FIELD(10, drain_failed), FIELD(11, deregistration_failed),
       FIELD(12, is_deregistered), FIELD(13, release), FIELD(14, let_go_at),
       FIELD(15, spent_in_step), FIELD(16, spent), FIELD(17, spent_down), FIELD(18, heard_at),
       FIELD(19, outage_since), FIELD(20, returns_to_pool))

}  // namespace drover::hooks
