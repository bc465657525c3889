// Requests for nodes that connect, disconnect, go down or are purged.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

// What a node shows in order to be let in.
struct NodeCredentials {
  std::string secret_digest;
  std::string join_token_digest{};
  // The node is trusted for its certificate, or for running in the server's own process.
  bool is_vouched_for = false;
};

struct NodeHello {  // A node's account of all that it has.
  model::Node node;
  NodeCredentials credentials;
  std::vector<model::Report> reports;
};

// Whether an agent with these credentials may speak for the node.
Status check_admission(const Cluster& cluster, const model::Node& node,
                       const NodeCredentials& credentials, Instant now);

// Requires: check_admission() accepts the node.
void node_connected(Cluster& cluster, NodeHello hello, Instant now);
Status node_changed(Cluster& cluster, model::Node node, Instant now);

// Makes the node the last choice for new work. Its existing allocations are not affected.
void node_disconnected(Cluster& cluster, Uuid node);

// Marks a node down once it has been silent past its deadline. Its allocations become unknown;
// whether they are lost is decided separately.
void node_down(Cluster& cluster, Uuid node, Instant now);
Status set_eligibility(Cluster& cluster, Uuid node, bool eligible, Instant now);

// Declares, for an operator, that the node is gone. Its allocations are lost at once.
Status purge_node(Cluster& cluster, Uuid node, Instant now);

}  // namespace drover::cluster
