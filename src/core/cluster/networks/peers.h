// The cluster network, in which each node has a subnet.
#pragma once

#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

// Tells nodes of each other, while some stored job uses the cluster network.
void add_cluster_network(Cluster& cluster);
// The node's part of the cluster network: the one that it has, or else a free one. Empty if the
// node is too old for one, or none is free.
std::string subnet_for(Cluster& cluster, const model::Node& node);
// Has the next orders to a node that has just connected name all its peers.
void introduce_peers(Cluster& cluster, Uuid node);

// contained: a job that mapped the tunnel's port would cut its node off.
Status check_mapped_ports(const Cluster& cluster, const model::Job& job);

}  // namespace drover::cluster
