#pragma once

#include "agent/network/bridge.h"
#include "agent/network/settings.h"

namespace drover::network {

// This node's part of the cluster network: a bridge for its own subnet, and a VXLAN link with a
// route to each other node's. Not thread-safe.
class Overlay {
 public:
  // Reads what a server last said, so that the network can be mended while none answers.
  explicit Overlay(const Settings& settings);

  // As in model::Orders.
  Status take_news(const std::optional<model::ClusterNetwork>& network,
                   const std::vector<model::Peer>& peers);
  [[nodiscard]] const model::ClusterNetwork& network() const { return known_.network; }
  [[nodiscard]] Strings peer_addresses() const;
  [[nodiscard]] std::string bridge_name() const {
    return "drover-c" + settings_.node.short_text().substr(0, 7);
  }
  [[nodiscard]] std::string vxlan_name() const {
    return "drover-x" + settings_.node.short_text().substr(0, 7);
  }
  [[nodiscard]] int mtu(netlink::Links& links) const;

  // Makes the links and routes be as the server said.
  Status build(netlink::Links& links);
  // Has the next build() put back the routes that another program has removed.
  Status check_routes(netlink::Links& links);
  // Why most other nodes are out of this one's reach. Empty if they are not.
  [[nodiscard]] std::string isolation() const;
  Status remove(netlink::Links& links);

  struct Known {
    model::ClusterNetwork network;
    StringMap peers;  // Their addresses, by their subnets.
  };

 private:
  [[nodiscard]] StringMap remote_peers() const;
  Result<netlink::Link> ensure_vxlan(netlink::Links& links);

  const Settings& settings_;
  Known known_;
  bool has_news_ = true;
  StringMap remote_;  // The peers that need a tunnel.
  int vxlan_ = 0;     // The link that has the routes below.
  StringMap routed_;
};
DESCRIBE(Overlay::Known, network, peers)

}  // namespace drover::network
