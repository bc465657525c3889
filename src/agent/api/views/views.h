#pragma once

// Nomad's JSON, as a view of the records. Statuses and summaries are derived here.

#include "agent/server/events.h"
#include "base/json_writer.h"
#include "core/cluster/jobs/status.h"
#include "core/cluster/kernel/cluster.h"
#include "core/forecast/forecast.h"
#include "core/node/runner.h"

namespace drover::api {

// Those that take no state are for events, which show records as they once were.

// jobs.cpp
void write_job(JsonWriter& out, const cluster::JobRecord& job, const cluster::JobVersion& version,
               cluster::JobStatus status);
void write_job(JsonWriter& out, const cluster::State& state, const cluster::JobVersion& version);
void write_job_stub(JsonWriter& out, const cluster::State& state, const cluster::JobRecord& job,
                    bool with_meta);
model::Index summary_index(const cluster::State& state, const cluster::JobRecord& job);
void write_summary(JsonWriter& out, const cluster::State& state, const cluster::JobRecord& job);
void write_scale_status(JsonWriter& out, const cluster::State& state,
                        const cluster::JobRecord& job);

// job_sets.cpp. These have the shape of the Kubernetes object. A stub does not list the children.
void write_set(JsonWriter& out, const cluster::State& state, const cluster::SetRecord& set);
void write_set_stub(JsonWriter& out, const cluster::State& state, const cluster::SetRecord& set);
void write_set(JsonWriter& out, const cluster::SetRecord& set);

// evals.cpp
void write_eval(JsonWriter& out, const cluster::Eval& eval, const model::Job& spec);
void write_eval(JsonWriter& out, const cluster::State& state, const cluster::Eval& eval);
void write_failures(JsonWriter& out, const std::vector<cluster::PlacementFailure>& failures);

// allocs.cpp
struct StubOptions {
  bool task_states = true;
  bool resources = false;
};
// In a list, its job has no group but its own, or a job of many would be repeated as many times.
void write_alloc(JsonWriter& out, const cluster::State& state, const model::Alloc& alloc,
                 bool is_in_list = false);
void write_alloc_stub(JsonWriter& out, const model::Alloc& alloc,
                      const cluster::JobVersion& version, const model::Node& node,
                      StubOptions options);
void write_alloc_stub(JsonWriter& out, const cluster::State& state, const model::Alloc& alloc,
                      StubOptions options = {});
void write_stamps(JsonWriter& out, const model::Stamps& stamps);

// deployments.cpp
void write_deployment(JsonWriter& out, const cluster::Deployment& deployment,
                      const cluster::JobRecord& job);
void write_deployment(JsonWriter& out, const cluster::State& state,
                      const cluster::Deployment& deployment);

// services.cpp
void write_listing(JsonWriter& out, const model::Listing& listing,
                   const std::string& namespace_name, const model::Stamps& stamps);
void write_checks(JsonWriter& out, const node::Runner& runner, const node::Alloc& alloc);

// nodes.cpp
void write_node(JsonWriter& out, const cluster::NodeRecord& record, bool whole);
void write_scope(JsonWriter& out, const cluster::Scope& scope);

std::string node_receipt(model::Index index);

// disruptions.cpp
void write_zone(JsonWriter& out, const cluster::Cluster& cluster, const std::string& name);
void write_drain(JsonWriter& out, const cluster::NodeRecord& record);
std::string forecast_json(const forecast::Forecast& forecast);

// events.cpp
struct EventLabel {  // What a subscription can ask for.
  std::string_view topic;
  std::string_view type;
  std::string key;
  std::string namespace_name{};  // Empty for what belongs to the whole cluster.
  Strings filter_keys{};
};
EventLabel label_of(const server::Event& event);
void write_event(JsonWriter& out, const server::Event& event, const EventLabel& label);

}  // namespace drover::api
