#pragma once

#include "core/cluster/jobs/status.h"
#include "core/cluster/kernel/explainer.h"

namespace drover::cluster {

// Something that waits or fails.
struct Trouble {
  // A string is the name of a zone.
  std::variant<std::string, Ref<NodeRecord>, Ref<SetRecord>, Ref<JobRecord>> subject;
  bool is_failing = false;
  Explanation why{};
};

struct Survey {
  std::vector<Trouble> troubles;  // Those that fail come first.
  std::size_t unexamined = 0;  // How many more subjects may be in trouble, but were not explained.
  std::size_t failing = 0;     // How many subjects, explained or not, are known to be failing.
  std::map<JobStatus, int> jobs;
  Tally allocs;  // Only those that have not ended are counted.
};

struct SurveyScope {
  std::function<bool(const std::string&)> has_namespace;
  bool has_nodes = true;
  // Asked before each explanation, which costs a scheduling pass. It is told how many there are.
  std::function<bool(std::size_t)> goes_on{};
};

// Finds likely troubles from the tallies alone, and then explains the worst of them.
Survey survey(const State& state, const Explainer& explainer, const SurveyScope& scope);

// The latest run of a task that failed, or ended and was restarted.
struct TaskFailure {
  Ref<Alloc> alloc;
  const model::TaskStatus* task = nullptr;
  const model::TaskEvent* event = nullptr;
};
std::optional<TaskFailure> latest_failure(const State& state, const Trouble& trouble);

}  // namespace drover::cluster
