#pragma once

#include <string>

#include "base/cipher.h"
#include "base/describe.h"
#include "base/result.h"
#include "model/credentials.h"
#include "model/job.h"

namespace drover::model {

// Which types of job may preempt others.
struct PreemptionConfig {
  bool system_scheduler_enabled = true;
  bool sys_batch_scheduler_enabled = false;
  bool batch_scheduler_enabled = false;
  bool service_scheduler_enabled = false;
};
DESCRIBE(PreemptionConfig, system_scheduler_enabled, sys_batch_scheduler_enabled,
         batch_scheduler_enabled, service_scheduler_enabled)

struct SchedulerConfig {
  std::string scheduler_algorithm = "binpack";
  PreemptionConfig preemption_config;
  bool memory_oversubscription_enabled = false;
  bool reject_job_registration = false;

  [[nodiscard]] bool lets_preempt(const Job& job) const;
  [[nodiscard]] Status check() const;
};
DESCRIBE(SchedulerConfig, scheduler_algorithm, preemption_config, memory_oversubscription_enabled,
         reject_job_registration)

// Limits how fast unhealthy nodes are evicted. Rates are in nodes a second, for each zone.
struct EvictionConfig {
  double rate = 0.1;
  double secondary_rate = 0.01;
  double unhealthy_zone_threshold = 0.55;
  int large_zone_size = 50;
};
DESCRIBE(EvictionConfig, rate, secondary_rate, unhealthy_zone_threshold, large_zone_size)

// What a manifest's `priorityClassName` stands for.
struct PriorityClass {
  int priority = 0;
};
DESCRIBE(PriorityClass, priority)
using PriorityClasses = std::map<std::string, PriorityClass, std::less<>>;

// A large message is cut after the item that passes this many bytes.
constexpr std::size_t kPieceSize = 1U << 20U;

constexpr Duration kShortestTtl = 100ms;
constexpr Duration kLongestTtl = 24h;

// What a server's own configuration decides. Members are named as their keys are.
struct ServerConfig {
  Duration min_heartbeat_ttl = 10s;
  Duration heartbeat_grace = 10s;
  Duration job_gc_interval = 5min;
  Duration job_gc_threshold = 4h;
  // No other network uses this range, and its addresses never leave the cluster.
  std::string cluster_network_subnet = "244.0.0.0/6";
  int cluster_network_port = 4649;
  Duration eval_gc_threshold = 1h;
  Duration batch_eval_gc_threshold = 24h;
  Duration node_gc_threshold = 24h;
  Duration deployment_gc_threshold = 1h;
  SchedulerConfig default_scheduler_config;  // Applies until an operator stores a configuration.
  EvictionConfig eviction;
  PriorityClasses priority_class;
  Duration acl_token_gc_threshold = 1h;
  Duration root_key_rotation_threshold = 720h;
  Duration root_key_gc_threshold = 1h;
  std::string oidc_issuer;
  VaultConfigs vaults;  // From the agent's `vault` blocks.
  Cipher cipher;  // Its key is in a file of its own, and seals all that the store keeps secret.
  bool has_acls = false;
  // Only the simulator changes these, so that small clusters reach the code for large ones.
  int large_job_size = 100;  // A job with more allocations waits in a separate queue.
  int shortest_pass = 128;   // In changes.
  std::size_t piece_size = kPieceSize;

  // How long a node may be silent before it is down.
  [[nodiscard]] Duration patience() const { return min_heartbeat_ttl + heartbeat_grace; }
};
DESCRIBE(ServerConfig, cluster_network_subnet, cluster_network_port, min_heartbeat_ttl,
         heartbeat_grace, job_gc_interval, job_gc_threshold, eval_gc_threshold,
         batch_eval_gc_threshold, node_gc_threshold, default_scheduler_config, eviction,
         deployment_gc_threshold, priority_class, acl_token_gc_threshold,
         root_key_rotation_threshold, root_key_gc_threshold, oidc_issuer)

}  // namespace drover::model
