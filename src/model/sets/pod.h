#pragma once

// What a group has beyond Nomad's language when it comes from a Kubernetes Job. Its `count` is the
// Job's `completions`, and each of its allocations is a pod.

#include <optional>

#include "base/describe.h"
#include "base/text.h"
#include "base/time.h"

namespace drover::model {

struct PodFailureRule {
  std::string action;
  bool on_disruption = false;  // Otherwise it goes by exit codes.
  std::string container{};     // Empty for any.
  bool is_negated = false;
  std::vector<int> exit_codes{};
  bool operator==(const PodFailureRule&) const = default;
};
DESCRIBE(PodFailureRule, action, on_disruption, container, is_negated, exit_codes)

struct PodSuccessRule {
  std::string indexes;  // As in "0,2-4". Empty for all.
  int count = 0;        // How many of those indexes must succeed.
  bool operator==(const PodSuccessRule&) const = default;
};
DESCRIBE(PodSuccessRule, indexes, count)

struct Pod {
  int parallelism = 1;
  bool is_indexed = false;
  bool is_queue = false;  // The Job has no `completions`, so no pod starts once one has succeeded.
  bool restarts_in_place = false;
  int backoff_limit = 0;
  std::optional<int> backoff_limit_per_index;
  std::optional<int> max_failed_indexes;
  std::optional<Duration> active_deadline;
  std::vector<PodFailureRule> failure_rules;
  std::vector<PodSuccessRule> success_rules;
  bool operator==(const Pod&) const = default;
};
DESCRIBE(Pod, parallelism, is_indexed, is_queue, restarts_in_place, backoff_limit,
         backoff_limit_per_index, max_failed_indexes, active_deadline, failure_rules, success_rules)

}  // namespace drover::model
