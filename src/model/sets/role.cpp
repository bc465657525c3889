#include "model/sets/role.h"

#include <fmt/core.h>

#include "base/digest.h"

namespace drover::model {

StringMap labels_of(const Role& role, std::string_view namespace_name) {
  using std::to_string;
  return {{"jobset-name", role.name},
          {"jobset-uid", role.uid},
          {"replicatedjob-name", role.replicated_job},
          {"replicatedjob-replicas", to_string(role.replicas)},
          {"job-index", to_string(role.index)},
          {"job-global-index", to_string(role.in_set.job_index)},
          {"global-replicas", to_string(role.in_set.jobs)},
          {"group-name", role.group_name},
          {"job-group-index", to_string(role.in_group.job_index)},
          {"group-replicas", to_string(role.in_group.jobs)},
          {"restart-attempt", to_string(role.attempt)},
          {"job-restart-attempt", to_string(role.job_attempt)},
          {"job-key", digest("SHA1", fmt::format("{}/{}-{}-{}", namespace_name, role.name,
                                                 role.replicated_job, role.index))},
          {"coordinator", role.coordinator}};
}

}  // namespace drover::model
