// How this feature's records are stored.
#pragma once

#include "base/layout.h"
#include "core/cluster/jobs/records.h"

namespace drover::cluster {

LAYOUT(ScaleEvent, FIELD(1, group), FIELD(2, time), FIELD(3, previous_count), FIELD(4, count),
       FIELD(5, message), FIELD(6, error), FIELD(7, meta), FIELD(8, eval), FIELD(9, index))
LAYOUT(VersionTag, FIELD(1, version), FIELD(2, name), FIELD(3, description), FIELD(4, time))
LAYOUT(PolicyChange, FIELD(1, group), FIELD(2, index))
LAYOUT(JobRecord, FIELD(1, serial), FIELD(2, stamps), FIELD(3, key), FIELD(4, is_system),
       FIELD(5, version), FIELD(6, run_since), FIELD(7, urgency), FIELD(8, purged),
       FIELD(9, scale_events), FIELD(10, launched_until), FIELD(11, stable), FIELD(12, stop_cause),
       FIELD(13, set), FIELD(14, part), FIELD(15, tags), FIELD(16, policy_changes))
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

}  // namespace drover::cluster
