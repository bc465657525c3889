// How a server's records are stored.
#pragma once

#include "base/layout.h"
#include "core/cluster/state/access.h"
#include "core/cluster/state/deployment.h"
#include "core/cluster/state/job_set.h"
#include "core/cluster/state/records.h"
#include "model/layouts/server.h"

namespace drover::cluster {

LAYOUT(Policy, FIELD(1, serial), FIELD(2, stamps), FIELD(3, name), FIELD(4, description),
       FIELD(5, text), FIELD(6, rules))
LAYOUT(Pins, FIELD(1, name), FIELD(2, node_pool), FIELD(3, token))
ENUM_LAYOUT(TokenType, kClient, kManagement, kJoin)
LAYOUT(Token, FIELD(1, serial), FIELD(2, stamps), FIELD(3, accessor), FIELD(4, secret_digest),
       FIELD(5, name), FIELD(6, type), FIELD(7, policies), FIELD(8, is_global),
       FIELD(9, expires_at), FIELD(10, pins))

LAYOUT(Rollout, FIELD(1, auto_revert), FIELD(2, auto_promote), FIELD(3, progress_deadline),
       FIELD(4, desired_total), FIELD(5, desired_canaries), FIELD(6, promoted), FIELD(7, standby),
       FIELD(8, placed), FIELD(9, healthy), FIELD(10, unhealthy), FIELD(11, most_healthy),
       FIELD(12, canaries), FIELD(13, owes_since))
ENUM_LAYOUT(DeploymentStatus, kRunning, kPaused, kSuccessful, kFailed, kCancelled)
LAYOUT(Deployment, FIELD(1, serial), FIELD(2, stamps), FIELD(3, id), FIELD(4, job),
       FIELD(5, version), FIELD(6, version_number), FIELD(7, job_modify_index), FIELD(8, status),
       FIELD(9, cause), FIELD(10, is_rollback), FIELD(11, groups))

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

LAYOUT(ScaleEvent, FIELD(1, group), FIELD(2, time), FIELD(3, previous_count), FIELD(4, count),
       FIELD(5, message), FIELD(6, error), FIELD(7, meta), FIELD(8, eval))
LAYOUT(JobRecord, FIELD(1, serial), FIELD(2, stamps), FIELD(3, key), FIELD(4, is_system),
       FIELD(5, version), FIELD(6, run_since), FIELD(7, urgency), FIELD(8, purged),
       FIELD(9, scale_events), FIELD(10, launched_until), FIELD(11, stable), FIELD(12, stop_cause),
       FIELD(13, set), FIELD(14, part))
LAYOUT(Submission, FIELD(1, source), FIELD(2, format), FIELD(3, variable_flags),
       FIELD(4, variables))
LAYOUT(SharedGroups, FIELD(1, serial), FIELD(2, stamps), FIELD(3, groups))
LAYOUT(JobVersion, FIELD(1, serial), FIELD(2, stamps), FIELD(3, id), FIELD(4, job),
       FIELD(5, number), FIELD(6, spec), FIELD(7, submission), FIELD(8, shared_groups))
ENUM_LAYOUT(Standing, kSucceeded, kFailed, kRetrying)
LAYOUT(Slot, FIELD(1, serial), FIELD(2, stamps), FIELD(3, key), FIELD(4, standing),
       FIELD(5, retries), FIELD(6, failures))
LAYOUT(Rejection, FIELD(1, node_id), FIELD(2, node_name), FIELD(3, node_class), FIELD(4, reason))
LAYOUT(PlacementFailure, FIELD(1, group), FIELD(2, unplaced), FIELD(3, nodes_in_pool),
       FIELD(4, available), FIELD(5, filtered), FIELD(6, exhausted), FIELD(7, classes_filtered),
       FIELD(8, classes_exhausted), FIELD(9, nodes))
ENUM_LAYOUT(EvalStatus, kPending, kDelayed, kBlocked, kComplete, kCanceled)
LAYOUT(Eval, FIELD(1, serial), FIELD(2, stamps), FIELD(3, id), FIELD(4, job),
       FIELD(5, job_modify_index), FIELD(6, triggered_by), FIELD(7, status), FIELD(8, wait_until),
       FIELD(9, previous), FIELD(10, blocked), FIELD(11, failures), FIELD(12, deployment))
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
ENUM_LAYOUT(ScopeKind, kNamespace, kNodePool)
LAYOUT(Scope, FIELD(1, serial), FIELD(2, stamps), FIELD(3, kind), FIELD(4, name),
       FIELD(5, description), FIELD(6, meta))
LAYOUT(SealedVariable, FIELD(1, serial), FIELD(2, stamps), FIELD(3, namespace_), FIELD(4, path),
       FIELD(5, items))
LAYOUT(Settings, FIELD(1, serial), FIELD(2, stamps), FIELD(3, scheduler))
ENUM_LAYOUT(RestoreStatus, kHeld, kResumed, kConfirmed)
LAYOUT(Outgoing, FIELD(1, tokens), FIELD(2, variables), FIELD(3, policies), FIELD(4, jobs))
LAYOUT(Restoration, FIELD(1, serial), FIELD(2, stamps), FIELD(3, era), FIELD(4, status),
       FIELD(5, saved_at), FIELD(6, earlier_eras), FIELD(7, outgoing))
LAYOUT(ReportedAlloc, FIELD(1, serial), FIELD(2, stamps), FIELD(3, id), FIELD(4, node),
       FIELD(5, node_name), FIELD(6, datacenter), FIELD(7, job), FIELD(8, group),
       FIELD(9, services))
LAYOUT(Counters, FIELD(1, index), FIELD(2, last_serial), FIELD(3, cluster),
       FIELD(4, key_fingerprint), FIELD(5, bootstrapped_at))

VARIANT_LAYOUT(Record, Ref<JobRecord>, Ref<JobVersion>, Ref<Slot>, Ref<Eval>, Ref<Alloc>,
               Ref<NodeRecord>, Ref<Scope>, Ref<Settings>, Ref<Zone>, Ref<Deployment>,
               Ref<SealedVariable>, Ref<SetRecord>, Ref<Policy>, Ref<Token>, Ref<Restoration>,
               Ref<SharedGroups>, Ref<ReportedAlloc>)

}  // namespace drover::cluster
