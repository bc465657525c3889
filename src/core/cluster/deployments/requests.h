// Requests about deployments.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

struct DeploymentReceipt {
  Uuid eval;
  std::optional<std::uint64_t> reverted_to;
};

// If `groups` is empty, promotes every group that has canaries.
Result<DeploymentReceipt> promote_deployment(Cluster& cluster, Uuid id, const Strings& groups,
                                             Instant now);
Result<DeploymentReceipt> pause_deployment(Cluster& cluster, Uuid id, bool pauses, Instant now);
Result<DeploymentReceipt> fail_deployment(Cluster& cluster, Uuid id, Instant now);

// Sets each allocation's health. An unhealthy one fails the deployment.
Result<DeploymentReceipt> set_health(Cluster& cluster, Uuid id,
                                     const std::map<Uuid, bool>& verdicts, Instant now);
Status set_stability(Cluster& cluster, const model::JobKey& key, std::uint64_t number,
                     bool is_stable, Instant now);

}  // namespace drover::cluster
