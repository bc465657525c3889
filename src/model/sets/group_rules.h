// Where a pod follows Kubernetes, and a job's group follows Nomad. Code outside job sets asks for
// the rule that it needs, and never whether a group is a pod.
#pragma once

#include <string_view>

#include "model/job.h"

namespace drover::model {

struct GroupRules {
  // Each prestart task begins after those before it in the list, beside the sidecars among them.
  bool prestarts_in_order = false;
  bool outlasts_failed_task = false;  // Its other main tasks run on when one has failed.
  bool backs_off_for_ever = false;  // Restarts come ever more slowly, and the server ends the job.
  bool counts_crashes = false;      // Restarts count towards its job's limit of failures.
  bool counts_losses = false;       // So does the loss of a node, before the slot is filled again.
  bool retries_after_time_limit = false;
  bool lists_services = true;  // If not, a service only holds its checks.
  bool always_bursts = false;  // `memory_max` counts, whatever the scheduler's configuration says.
  bool has_pod_volumes = false;  // They are of Kubernetes' types, and its reader has checked them.
  bool has_raw_sockets = false;  // A container has net_raw without asking.
  std::string_view grace_key = "kill_timeout";  // As its author wrote it.
};

GroupRules rules_of(const Group& group);

}  // namespace drover::model
