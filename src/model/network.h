// A group's network, and what nodes know of the networks that they offer.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/describe.h"
#include "base/text.h"

namespace drover::model {

struct Port {
  std::string label;
  int value = 0;  // 0 until a dynamic port is assigned.
  int to = 0;
  std::string host_network;
  bool ignore_collision = false;
  // Its address, once it is assigned on a node that has several. Empty for the node's own.
  std::string host_ip{};

  // The port on which the task listens.
  [[nodiscard]] int inner() const { return to > 0 ? to : value; }
  bool operator==(const Port&) const = default;
};
DESCRIBE(Port, label, value, to, host_network, ignore_collision, host_ip)

// Each list that is not empty takes the place of the node's own.
struct Dns {
  Strings servers;
  Strings searches;
  Strings options;
  bool extends_nodes = false;  // A pod's lists follow the node's.
  bool operator==(const Dns&) const = default;
};
DESCRIBE(Dns, servers, searches, options, extends_nodes)

struct Cni {
  StringMap args;
  bool operator==(const Cni&) const = default;
};
DESCRIBE(Cni, args)

constexpr std::string_view kNoNetwork = "none";
constexpr std::string_view kBridge = "bridge";
constexpr std::string_view kClusterNetwork = "cluster";
constexpr std::string_view kCniPrefix = "cni/";
constexpr std::string_view kAllocInterface = "eth0";

struct Network {
  std::string mode;
  int m_bits = 0;
  std::vector<Port> reserved_ports;
  std::vector<Port> dynamic_ports;
  std::string hostname{};
  std::optional<Dns> dns{};
  std::optional<Cni> cni{};
  std::vector<Port> inner_ports{};  // A pod's named ports, which take nothing of the node.

  [[nodiscard]] bool has_namespace() const { return !mode.empty() && mode != "host"; }
  bool operator==(const Network&) const = default;
};
DESCRIBE(Network, mode, m_bits, reserved_ports, dynamic_ports, hostname, dns, cni, inner_ports)

std::vector<Port> ports_of(const std::vector<Network>& networks);

// One of a node's addresses, under the name by which a port asks for it.
struct HostNetwork {
  std::string address;
  std::string reserved_ports;
  std::string cidr{};  // These two are as they were configured.
  std::string interface{};
  bool operator==(const HostNetwork&) const = default;
};

// A Linux bridge has no more ports than this.
constexpr int kMostOnBridge = 1023;
// Of each node's part of the cluster network.
constexpr int kNodePrefixLength = 22;

// What a node needs in order to take part in the cluster network.
struct ClusterNetwork {
  std::string range;
  std::string subnet;  // The node's own.
  int port = 0;        // VXLAN's.
  bool is_in_use = false;
  bool operator==(const ClusterNetwork&) const = default;
};
DESCRIBE(ClusterNetwork, range, subnet, port, is_in_use)

// Another node's part of the cluster network.
struct Peer {
  std::string subnet;
  std::string address;  // Empty if no node has that subnet any longer.
};

}  // namespace drover::model
