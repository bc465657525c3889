#pragma once

// Nomad's JSON, as a view of the records. Statuses and summaries are derived here.

#include "base/json_writer.h"
#include "cluster/cluster.h"

namespace drover::api {

// jobs.cpp
void write_job(JsonWriter& out, const cluster::State& state, const cluster::JobVersion& version);
void write_job_stub(JsonWriter& out, const cluster::State& state, const cluster::JobRecord& job,
                    bool with_meta);
void write_summary(JsonWriter& out, const cluster::State& state, const cluster::JobRecord& job);
void write_eval(JsonWriter& out, const cluster::State& state, const cluster::Eval& eval);
void write_failures(JsonWriter& out, const std::vector<cluster::PlacementFailure>& failures);

// allocs.cpp
struct StubOptions {
  bool task_states = true;
  bool resources = false;
};
void write_alloc(JsonWriter& out, const cluster::State& state, const model::Alloc& alloc);
void write_alloc_stub(JsonWriter& out, const cluster::State& state, const model::Alloc& alloc,
                      StubOptions options = {});
void write_stamps(JsonWriter& out, const model::Stamps& stamps);

// nodes.cpp
void write_node(JsonWriter& out, const cluster::Cluster& cluster, const cluster::NodeRecord& record,
                bool whole);

}  // namespace drover::api
