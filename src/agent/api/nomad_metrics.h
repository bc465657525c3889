// Metrics under Nomad's names, for the dashboards and autoscalers that know those.
#pragma once

#include <functional>
#include <vector>

#include "agent/api/api.h"
#include "base/metrics.h"

namespace drover::api {

using Samples = std::vector<NamedSample>;
using MaySee = std::function<bool(const std::string& namespace_name)>;

// Notes what the agent's state says now. The result adds what the machine says, and blocks for a
// moment to do so, so call it off the loop.
std::function<Samples()> gather_nomad_metrics(const Agent& agent, const MaySee& may_see);

// What the two parts of an agent add to that.
void add_cluster_samples(const cluster::State& state, const formats::TelemetryConfig& config,
                         const MaySee& may_see, Samples& samples);
std::function<void(Samples&)> add_node_samples(const Agent& agent, const MaySee& may_see,
                                               Samples& samples);
// `parent_id`, and the id of the dispatch or launch, for a job that another has launched.
void add_lineage_labels(const model::Job& job, NamedSample::Labels& labels);

}  // namespace drover::api
