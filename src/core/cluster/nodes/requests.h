// Nodes' coming and going.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

// What a node shows in order to be let in.
struct NodeCredentials {
  std::string secret_digest;
  std::string join_token_digest{};
  bool is_vouched_for = false;  // By its certificate, or by being in the server's own process.
};

struct NodeHello {  // A node's account of all that it has.
  model::Node node;
  NodeCredentials credentials;
  std::vector<model::Report> reports;
};

// Whether an agent with these credentials may speak for the node.
Status check_admission(const Cluster& cluster, const model::Node& node,
                       const NodeCredentials& credentials, Instant now);

// Requires: admits().
void node_connected(Cluster& cluster, NodeHello hello, Instant now);
Status node_changed(Cluster& cluster, model::Node node, Instant now);

// Only makes it the last choice for new work. Says nothing of the work that it has.
void node_disconnected(Cluster& cluster, Uuid node);

// It has been silent past its deadline, so its allocations are unknown. Their loss is decided
// apart.
void node_down(Cluster& cluster, Uuid node, Instant now);
Status set_eligibility(Cluster& cluster, Uuid node, bool eligible, Instant now);

// The operator's word that the node is gone: its allocations are lost at once.
Status purge_node(Cluster& cluster, Uuid node, Instant now);

}  // namespace drover::cluster
