// How this feature's records are stored.
#pragma once

#include "base/layout.h"
#include "core/cluster/deployments/records.h"

namespace drover::cluster {

LAYOUT(Rollout, FIELD(1, auto_revert), FIELD(2, auto_promote), FIELD(3, progress_deadline),
       FIELD(4, desired_total), FIELD(5, desired_canaries), FIELD(6, promoted), FIELD(7, standby),
       FIELD(8, placed), FIELD(9, healthy), FIELD(10, unhealthy), FIELD(11, most_healthy),
       FIELD(12, canaries), FIELD(13, owes_since))
ENUM_LAYOUT(DeploymentStatus, kRunning, kPaused, kSuccessful, kFailed, kCancelled)
LAYOUT(Deployment, FIELD(1, serial), FIELD(2, stamps), FIELD(3, id), FIELD(4, job),
       FIELD(5, version), FIELD(6, version_number), FIELD(7, job_modify_index), FIELD(8, status),
       FIELD(9, cause), FIELD(10, is_rollback), FIELD(11, groups))

}  // namespace drover::cluster
