// Converts records to the API's types, and derives statuses and summaries. The overloads that take
// no state are for events, which show records as they were at the time.
#pragma once

#include "agent/api/types/allocs.h"
#include "agent/api/types/deployments.h"
#include "agent/api/types/evals.h"
#include "agent/api/types/events.h"
#include "agent/api/types/forecasts.h"
#include "agent/api/types/job_sets.h"
#include "agent/api/types/nodes.h"
#include "agent/api/types/scopes.h"
#include "agent/api/types/services.h"
#include "agent/server/events.h"
#include "base/json_writer.h"
#include "core/cluster/jobs/status.h"
#include "core/cluster/kernel/cluster.h"
#include "core/forecast/forecast.h"
#include "core/node/runner.h"

namespace drover::api {

// Applies `view` to each of the records.
template <class Records, class View>
auto views_of(const Records& records, View view) {
  std::vector<decltype(view(*std::begin(records)))> views;
  views.reserve(std::size(records));
  for (const auto& record : records) views.push_back(view(record));
  return views;
}

template <class View>
View stamped(const model::Stamps& stamps, View view) {
  view.CreateIndex = stamps.create_index;
  view.ModifyIndex = stamps.modify_index;
  view.CreateTime = stamps.create_time;
  view.ModifyTime = stamps.modify_time;
  return view;
}

// jobs.cpp
types::Job job_view(const cluster::JobRecord& job, const cluster::JobVersion& version,
                    cluster::JobStatus status);
types::Job job_view(const cluster::State& state, const cluster::JobVersion& version);
types::JobStub job_stub_view(const cluster::State& state, const cluster::JobRecord& job,
                             bool with_meta);
model::Index summary_index(const cluster::State& state, const cluster::JobRecord& job);
types::JobSummary summary_view(const cluster::State& state, const cluster::JobRecord& job);
types::ScaleStatus scale_status_view(const cluster::State& state, const cluster::JobRecord& job);

// job_sets.cpp. A stub does not list the children.
types::JobSet set_view(const cluster::State& state, const cluster::SetRecord& set);
types::JobSet set_stub_view(const cluster::State& state, const cluster::SetRecord& set);
types::JobSet set_view(const cluster::SetRecord& set);

// evals.cpp
types::Evaluation eval_view(const cluster::Eval& eval, const model::Job& spec);
types::Evaluation eval_view(const cluster::State& state, const cluster::Eval& eval);
types::PlacementFailures failures_view(const std::vector<cluster::PlacementFailure>& failures);

// allocs.cpp
struct StubOptions {
  bool task_states = true;
  bool resources = false;
};
// With `is_in_list`, the embedded job has only the allocation's own group, so that a list does not
// repeat every group for each allocation.
types::Allocation alloc_view(const cluster::State& state, const model::Alloc& alloc,
                             bool is_in_list = false);
types::AllocationStub alloc_stub_view(const model::Alloc& alloc, const cluster::JobVersion& version,
                                      const model::Node& node, StubOptions options);
types::AllocationStub alloc_stub_view(const cluster::State& state, const model::Alloc& alloc,
                                      StubOptions options = {});

// deployments.cpp
types::Deployment deployment_view(const cluster::Deployment& deployment,
                                  const cluster::JobRecord& job);
types::Deployment deployment_view(const cluster::State& state,
                                  const cluster::Deployment& deployment);

// services.cpp
types::ServiceInstance listing_view(const model::Listing& listing,
                                    const std::string& namespace_name, const model::Stamps& stamps);
Keyed<types::CheckResult> checks_view(const node::Runner& runner, const node::Alloc& alloc);

// nodes.cpp
types::NodeStub node_stub_view(const cluster::NodeRecord& record);
types::Node node_view(const cluster::NodeRecord& record);
types::Scope scope_view(const cluster::Scope& scope);

// disruptions.cpp
types::Zone zone_view(const cluster::Cluster& cluster, const std::string& name);
std::vector<types::Zone> zones_view(const cluster::Cluster& cluster);
types::Forecast forecast_view(const forecast::Forecast& forecast);

// events.cpp
struct EventLabel {  // What a subscription can ask for.
  std::string_view topic;
  std::string_view type;
  std::string key;
  std::string namespace_name{};  // Empty for what belongs to the whole cluster.
  Strings filter_keys{};
};
EventLabel label_of(const server::Event& event);
types::Event event_view(const server::Event& event, const EventLabel& label);

}  // namespace drover::api
