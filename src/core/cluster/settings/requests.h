// Requests about namespaces, node pools and the scheduler's configuration.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

void add_built_in_scopes(Cluster& cluster);
const model::SchedulerConfig& scheduler_config(const Cluster& cluster);
Status configure_scheduler(Cluster& cluster, const model::SchedulerConfig& config, Instant now);
void ensure_scope(Cluster& cluster, ScopeKind kind, const std::string& name,
                  std::string description = "");
Status put_scope(Cluster& cluster, Scope scope, Instant now);
Status delete_scope(Cluster& cluster, ScopeKind kind, const std::string& name, Instant now);

}  // namespace drover::cluster
