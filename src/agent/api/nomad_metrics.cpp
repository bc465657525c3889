#include "agent/api/nomad_metrics.h"

#include "agent/client/fingerprint.h"
#include "agent/server/server.h"

namespace drover::api {

namespace {

// The longest prefix decides, and of two as long, the one that blocks.
bool passes_filter(const std::string& name, const formats::TelemetryConfig& config) {
  std::pair<std::size_t, bool> blocking{0, !config.filter_default};
  for (const std::string& rule : config.prefix_filter) {
    if (name.starts_with(rule.substr(1)))
      blocking = std::max(blocking, {rule.size(), rule[0] == '-'});
  }
  return !blocking.second;
}

}  // namespace

void add_lineage_labels(const model::Job& job, NamedSample::Labels& labels) {
  if (job.parent_id.empty()) return;
  labels.emplace_back("parent_id", job.parent_id);
  labels.emplace_back(job.dispatched ? "dispatch_id" : "periodic_id",
                      split(job.id, job.dispatched ? "/dispatch-" : "/periodic-").back());
}

std::function<Samples()> gather_nomad_metrics(const Agent& agent, const MaySee& may_see) {
  const formats::TelemetryConfig& config = agent.telemetry;
  Samples known;
  std::function<void(Samples&)> measure;
  if (config.is_on() && agent.server != nullptr && agent.server->health())
    add_cluster_samples(agent.server->state(), config, may_see, known);
  if (config.is_on() && agent.client != nullptr) measure = add_node_samples(agent, may_see, known);
  const std::string host = config.use_node_name ? agent.identity.name : client::host_name();
  return [known = std::move(known), measure, config, host] {
    Samples samples = known;
    if (measure) measure(samples);
    std::erase_if(samples,
                  [&](const NamedSample& each) { return !passes_filter(each.name, config); });
    for (NamedSample& each : samples) {
      if (!config.disable_hostname) each.labels.emplace_back("host", host);
    }
    return samples;
  };
}

}  // namespace drover::api
