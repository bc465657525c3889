#pragma once

#include <map>
#include <set>

#include "agent/network/attachment.h"
#include "io/netlink/nftables.h"

namespace drover::network {

// The node's own nftables table, and its rules in iptables' FORWARD chain. Not thread-safe.
class Firewall {
 public:
  struct Rules {
    std::set<std::string> links;  // All that Drover has made, but for allocations' own.
    std::set<std::string> bridge_subnets{};
    std::set<std::string> cluster_subnets{};  // This node's.
    std::string cluster_bridge{};
    std::string vxlan{};
    model::ClusterNetwork cluster{};
    Strings peers{};
    std::string node_address{};
    std::vector<const Attachment*> attachments{};
  };

  explicit Firewall(const Uuid& node) : table_("inet drover_" + node.short_text()) {}

  // Sends the kernel only what differs from the last rules. With no links, it removes everything.
  Status apply(const Rules& rules);
  // Puts the last rules back if another program has removed or replaced them. Returns whether it
  // did.
  Result<bool> mend();
  // Removes the table of each node on this machine whose short id is not in `busy`.
  Status remove_stale_tables(const std::set<std::string>& busy);

 private:
  // By the name of a set and an element's key, the value that a map has for it.
  using Elements = std::map<std::pair<std::string, std::string>, std::string>;

  static Elements elements_of(const Rules& rules);
  [[nodiscard]] std::string commands_between(const Elements& before, const Elements& after) const;
  Status load();
  // Returns whether anything had to change.
  Result<bool> pass_forward_chain(const std::set<std::string>& links, bool passes);

  std::string table_;
  std::optional<netlink::Nftables> nft_;
  std::set<std::string> links_;
  std::string chains_;
  Elements elements_;
  std::string listing_;  // As the kernel gave the table back. Empty if it may not be loaded.
};

}  // namespace drover::network
