// The behaviours in which a pod follows Kubernetes and a job's group follows Nomad. Code outside
// job sets asks for the rule that it needs, never whether a group is a pod.
#pragma once

#include <string_view>

#include "model/job.h"

namespace drover::model {

struct GroupRules {
  // Each prestart task begins after those before it in the list, beside the sidecars among them.
  bool prestarts_in_order = false;
  bool outlasts_failed_task = false;  // Its other main tasks run on when one has failed.
  // The node restarts tasks with a growing delay, and only the server ends the job.
  bool backs_off_for_ever = false;
  bool counts_crashes = false;  // Restarts count towards its job's limit of failures.
  // A node's loss counts towards the job's limit of failures, before the slot is refilled.
  bool counts_losses = false;
  bool retries_after_time_limit = false;
  bool lists_services = true;  // If not, a service only holds its checks.
  bool always_bursts = false;  // `memory_max` counts, whatever the scheduler's configuration says.
  // Volumes have Kubernetes' types, and the manifest reader has validated them.
  bool has_pod_volumes = false;
  bool has_raw_sockets = false;  // A container has net_raw without asking.
  // The name of the stop timeout in the author's file.
  std::string_view grace_key = "kill_timeout";
};

GroupRules rules_of(const Group& group);

}  // namespace drover::model
