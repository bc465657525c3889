// How orders and reports are stored and sent.
#pragma once

#include "base/layout.h"
#include "model/catalog.h"
#include "model/layouts/node.h"
#include "model/orders.h"
#include "model/reason.h"
#include "model/stamps.h"
#include "model/stop.h"
#include "model/task_status.h"
#include "model/variable.h"

namespace drover::model {

LAYOUT(Stamps, FIELD(1, create_index), FIELD(2, modify_index), FIELD(3, create_time),
       FIELD(4, modify_time))

ENUM_LAYOUT(Limit, kKillTimeout, kMaxKillTimeout, kNow, kDeadline)
ENUM_LAYOUT(Urgency, kGraceful, kSkipDelay, kNow)

ENUM_LAYOUT(Reason::Code, kNoCapacity, kConstraint, kStopping, kBackOff, kDependency, kFailed,
            kUnreachable, kIneligible, kStarting, kScheduling, kTaint, kZoneHeld, kRateLimited,
            kTolerating, kBudget, kUnhealthy, kDraining, kAwaitsEnd, kScheduled, kOverlap,
            kPromotion, kPaused, kTemplate, kTtl, kSuspended, kGang, kRestored, kTerminating,
            kUpgrade, kNetwork, kVault)
LAYOUT(Reason, FIELD(1, code), FIELD(2, message), FIELD(3, since), FIELD(4, until),
       FIELD(5, remedy))

LAYOUT(TaskEvent, FIELD(1, type), FIELD(2, time), FIELD(3, message), FIELD(4, details))
ENUM_LAYOUT(TaskState, kPending, kRunning, kDead)
LAYOUT(TaskStatus, FIELD(1, name), FIELD(2, state), FIELD(3, failed), FIELD(4, restarts),
       FIELD(5, started_at), FIELD(6, finished_at), FIELD(7, last_restart), FIELD(8, events),
       FIELD(9, crashes), FIELD(10, is_paused))
ENUM_LAYOUT(Outcome, kSucceeded, kFailed, kInterrupted, kLost)

LAYOUT(Variable, FIELD(1, namespace_), FIELD(2, path), FIELD(3, items), FIELD(4, stamps))

ENUM_LAYOUT(Registration, kRegistered, kAbsent, kRestarting)
LAYOUT(Instance, FIELD(1, id), FIELD(2, name), FIELD(3, address), FIELD(4, port), FIELD(5, tags),
       FIELD(6, canary_tags), FIELD(7, meta), FIELD(8, canary_meta), FIELD(9, is_ready),
       FIELD(10, registration), FIELD(11, is_shared), FIELD(12, tagged_addresses),
       FIELD(13, weights))
LAYOUT(Listing, FIELD(1, instance), FIELD(2, alloc), FIELD(3, node), FIELD(4, node_name),
       FIELD(5, datacenter), FIELD(6, job), FIELD(7, group))
ENUM_LAYOUT(Query::Kind, kService, kServices, kVariable, kVariables, kMembers, kFile,
            kSharedVariable, kSharedVariables, kIdentity, kVaultToken, kSecret)
LAYOUT(Workload, FIELD(1, namespace_), FIELD(2, job), FIELD(3, group), FIELD(4, task))
LAYOUT(Query, FIELD(1, kind), FIELD(2, namespace_), FIELD(3, name), FIELD(4, reader))
LAYOUT(Roster, FIELD(1, job), FIELD(2, numbers), FIELD(3, addresses))
LAYOUT(Answer, FIELD(1, query), FIELD(2, listings), FIELD(3, variables), FIELD(4, rosters),
       FIELD(5, is_too_large), FIELD(6, is_denied), NO_FIELD(text), NO_FIELD(trouble))

LAYOUT(Spec, FIELD(1, id), FIELD(2, job))
LAYOUT(Donor, FIELD(1, alloc), FIELD(2, node))
LAYOUT(Address, FIELD(1, address), FIELD(2, ports))
LAYOUT(Assignment, FIELD(1, id), FIELD(2, spec), FIELD(3, group), FIELD(4, index),
       FIELD(5, allotment), FIELD(6, after), FIELD(7, stop), FIELD(8, within), FIELD(9, donors),
       FIELD(10, coordinator), FIELD(11, restart_turn))
LAYOUT(ClusterNetwork, FIELD(1, range), FIELD(2, subnet), FIELD(3, port), FIELD(4, is_in_use))
LAYOUT(Peer, FIELD(1, subnet), FIELD(2, address))
LAYOUT(Orders, FIELD(1, index), FIELD(2, specs), FIELD(3, assignments), FIELD(4, abandon),
       FIELD(5, forget), FIELD(6, recorded), FIELD(7, hurry), FIELD(8, answers), FIELD(9, kept),
       FIELD(10, has_more_pieces), FIELD(11, is_only_answers), FIELD(12, cluster_network),
       FIELD(13, peers))
LAYOUT(OrdersVersion, FIELD(1, era), FIELD(2, term), FIELD(3, index))
LAYOUT(Welcome, FIELD(1, cluster), FIELD(2, heartbeat_ttl), FIELD(3, has_acls),
       FIELD(4, orders_version))
LAYOUT(Report, FIELD(1, id), FIELD(2, tasks), FIELD(3, outcome), FIELD(4, timed_out),
       FIELD(5, waits), FIELD(6, spec), FIELD(7, services), FIELD(8, checks_fail),
       FIELD(9, queries), FIELD(10, lacks_answers), FIELD(11, namespace_), FIELD(12, name),
       FIELD(13, restart_asked), FIELD(14, job), FIELD(15, group), FIELD(16, is_restart_for_user),
       FIELD(17, addresses))

}  // namespace drover::model
