// How the parts of the model that only a server keeps are stored.
#pragma once

#include "base/layout.h"
#include "model/access.h"
#include "model/alloc.h"
#include "model/layouts/orders.h"
#include "model/settings.h"

namespace drover::model {

ENUM_LAYOUT(Cause, kJobStop, kUpdate, kScaleDown, kAllocStop, kPreemption, kNodeUnsuited, kTaint,
            kDrain, kRebalance, kDuplicate, kCanaryDropped, kUnhealthy, kVerdict, kSetRestart,
            kSuspension)
LAYOUT(Stop, FIELD(1, cause), FIELD(2, urgency), FIELD(3, since), FIELD(4, deadline),
       FIELD(5, overrode_budget))
ENUM_LAYOUT(Mishap, kNone, kNodeDown, kNodePurged, kNodeForgot, kTimedOut, kRestored)
LAYOUT(Placed)
LAYOUT(Running)
LAYOUT(Stopping, FIELD(1, stop))
LAYOUT(Ended, FIELD(1, outcome), FIELD(2, stop), FIELD(3, mishap))
LAYOUT(SlotKey, FIELD(1, job), FIELD(2, group), FIELD(3, index), FIELD(4, node), FIELD(5, is_spare))
LAYOUT(Retry, FIELD(1, at), FIELD(2, delay), FIELD(3, failed), FIELD(4, node))
ENUM_LAYOUT(Yield, kNone, kToSurge, kToStandIn, kToUpdate)
LAYOUT(Trial, FIELD(1, deployment), FIELD(2, since), FIELD(3, judged_at), FIELD(4, is_healthy),
       FIELD(5, is_canary))
LAYOUT(RestartTurn, FIELD(1, asked), FIELD(2, granted), FIELD(3, asked_at), FIELD(4, granted_at),
       FIELD(5, overrode_budget), FIELD(6, is_for_user))
LAYOUT(Alloc, FIELD(1, serial), FIELD(2, stamps), FIELD(3, id), FIELD(4, slot), FIELD(5, version),
       FIELD(6, priority), FIELD(7, node), FIELD(8, allotment), FIELD(9, phase),
       FIELD(10, unknown_since), FIELD(11, tasks), FIELD(12, preempted), FIELD(13, eval),
       FIELD(14, previous), FIELD(15, next), FIELD(16, followup_eval), FIELD(17, preempted_by),
       FIELD(18, retries), FIELD(19, waits), FIELD(20, running_since), FIELD(21, yields),
       FIELD(22, move_to), FIELD(23, checks_fail), FIELD(24, checks_pass_since), FIELD(25, trial),
       FIELD(26, services), FIELD(27, restart), FIELD(28, cni_addresses))

ENUM_LAYOUT(Domain, kNamespace, kVariables, kNodePool, kHostVolume, kNode, kAgent, kOperator)
LAYOUT(Rule, FIELD(1, domain), FIELD(2, pattern), FIELD(3, grants))

LAYOUT(PreemptionConfig, FIELD(1, system_scheduler_enabled), FIELD(2, sys_batch_scheduler_enabled),
       FIELD(3, batch_scheduler_enabled), FIELD(4, service_scheduler_enabled))
LAYOUT(SchedulerConfig, FIELD(1, scheduler_algorithm), FIELD(2, preemption_config),
       FIELD(3, memory_oversubscription_enabled), FIELD(4, reject_job_registration))

VARIANT_LAYOUT(Phase, Placed, Running, Stopping, Ended)

}  // namespace drover::model
