#pragma once

#include <optional>

#include "base/describe.h"
#include "base/text.h"

namespace drover::model {

// A job's place in its set, for one run. A member is one of its allocations.
struct Role {
  // The job's position among the set's jobs, or among those that share a `groupName`.
  struct Span {
    int job_index = 0;
    int jobs = 0;
    int first_rank = 0;
    int members = 0;
    bool operator==(const Span&) const = default;
  };

  std::string name;  // The set's name.
  std::string uid;
  std::string replicated_job;
  int index = 0;
  int replicas = 0;
  int attempt = 0;      // How often the set had restarted when this run began.
  int job_attempt = 0;  // How often this job alone had restarted by then.
  Span in_set;
  std::string group_name;
  Span in_group;
  std::string subdomain;
  std::string coordinator;               // The coordinator's host name; empty if the set has none.
  std::optional<int> coordinator_index;  // Set if the coordinator is one of this job's members.
  bool is_gang = false;
  std::string exclusive_key;
  bool operator==(const Role&) const = default;
};
DESCRIBE(Role::Span, job_index, jobs, first_rank, members)
DESCRIBE(Role, name, uid, replicated_job, index, replicas, attempt, job_attempt, in_set, group_name,
         in_group, subdomain, coordinator, coordinator_index, is_gang, exclusive_key)

// What Kubernetes would put in each pod's labels, less the prefix "jobset.sigs.k8s.io/".
StringMap labels_of(const Role& role, std::string_view namespace_name);

}  // namespace drover::model
