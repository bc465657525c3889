#include "model/sets/group_rules.h"

namespace drover::model {

GroupRules rules_of(const Group& group) {
  if (!group.pod) return {};
  return {.prestarts_in_order = true,
          .outlasts_failed_task = true,
          .backs_off_for_ever = true,
          .counts_crashes = group.pod->restarts_in_place,
          .counts_losses = true,
          .retries_after_time_limit = true,
          .lists_services = false,
          .always_bursts = true,
          .has_pod_volumes = true,
          .has_raw_sockets = true,
          .grace_key = "terminationGracePeriodSeconds"};
}

}  // namespace drover::model
