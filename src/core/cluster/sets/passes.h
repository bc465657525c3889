// Brings a job set's children into line with its plan.
#pragma once
#include "core/cluster/jobs/plan/plan.h"
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

using ExplainFor = std::function<Explain(const JobRecord&)>;

std::size_t run_set_pass(Cluster& cluster, const SetRecord& set);

// Whether it is planned together with its siblings.
bool is_in_gang(const State& state, const JobRecord& job);
std::vector<std::pair<Ref<JobRecord>, Plan>> plan_gang_of(const Cluster& cluster, Serial set,
                                                          Instant now, Random& random,
                                                          const ExplainFor& explain_for);

// Places the whole gang in one step, and so in one commit.
std::size_t run_gang_pass(Cluster& cluster, Serial set, std::string_view trigger);

}  // namespace drover::cluster
