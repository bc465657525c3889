#pragma once

#include "agent/network/firewall.h"
#include "agent/network/overlay.h"

namespace drover::network {

using Attachments = std::map<std::string, Attachment>;  // By allocation.

// What a node's bridged allocations have in common: the bridges, the tunnel and the firewall. All
// of it follows from the attachments and the peers. Nothing is made before it is needed. Not
// thread-safe.
class SharedParts {
 public:
  explicit SharedParts(const Settings& settings)
      : settings_(settings), overlay_(settings), firewall_(settings.node) {}

  [[nodiscard]] Overlay& overlay() { return overlay_; }
  // Returns the attachment's bridge, with its ports mapped. Requires: it is one of `all`.
  Result<netlink::Link> prepare_for(const Attachment& attachment, const Attachments& all);
  // `may_join` is false if the node cannot take part in the cluster network.
  Status follow(const Attachments& all, bool may_join);
  Status map_ports(const Attachments& all) { return firewall_.apply(rules_for(all)); }
  // Puts back what other programs have changed. Returns whether that was so of the firewall.
  Result<bool> mend(const Attachments& all);
  Status remove();

 private:
  [[nodiscard]] Firewall::Rules rules_for(const Attachments& all) const;
  Status take_stock(netlink::Links& links, const Attachments& all);
  Result<netlink::Link> ensure_bridge_of(netlink::Links& links, const Attachment& attachment);

  const Settings& settings_;
  Overlay overlay_;
  Firewall firewall_;
  bool has_bridge_ = false;  // As in Nomad, it stays once it has been made.
  bool has_overlay_ = false;
  bool has_looked_ = false;  // For what an earlier agent has made.
};

}  // namespace drover::network
