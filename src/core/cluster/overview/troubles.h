#pragma once

#include "core/cluster/jobs/status.h"
#include "core/cluster/kernel/explainer.h"

namespace drover::cluster {

// Something that waits or fails.
struct Trouble {
  std::variant<std::string, Ref<NodeRecord>, Ref<SetRecord>, Ref<JobRecord>> subject;  // Or a zone.
  bool is_failing = false;
  Explanation why{};
};

struct Survey {
  std::vector<Trouble> troubles;  // Those that fail come first.
  std::size_t unexamined = 0;     // More that may be in trouble.
  std::size_t failing = 0;        // Of both, as far as is known.
  std::map<JobStatus, int> jobs;
  Tally allocs;  // Only those that have not ended are counted.
};

struct SurveyScope {
  std::function<bool(const std::string&)> has_namespace;
  bool has_nodes = true;
  // Asked before each explanation, which costs a scheduling pass. It is told how many there are.
  std::function<bool(std::size_t)> goes_on{};
};

// Finds the suspects by their tallies alone, and then explains the worst.
Survey survey(const State& state, const Explainer& explainer, const SurveyScope& scope);

// The latest run of a task that failed, or ended and was restarted.
struct TaskFailure {
  Ref<Alloc> alloc;
  const model::TaskStatus* task = nullptr;
  const model::TaskEvent* event = nullptr;
};
std::optional<TaskFailure> latest_failure(const State& state, const Trouble& trouble);

}  // namespace drover::cluster
