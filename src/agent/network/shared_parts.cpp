#include "agent/network/shared_parts.h"

#include <algorithm>

#include "agent/network/survey.h"

namespace drover::network {

namespace {

bool has_any(const Attachments& all, std::string_view mode) {
  return std::ranges::any_of(all, [&](const auto& entry) { return entry.second.mode == mode; });
}

// The short id of the node that made the link. Empty if none did.
std::string owner_in(const netlink::Link& link) {
  const Strings words = split(link.alias + " ", " ");
  return words[0] == "drover" && Uuid::parse(words[1]) ? words[1].substr(0, 8) : "";
}

}  // namespace

Firewall::Rules SharedParts::rules_for(const Attachments& all) const {
  Firewall::Rules rules;
  if (has_bridge_) rules.links.insert(settings_.bridge);
  const auto add_subnet = [](std::set<std::string>& subnets, const std::string& address) {
    if (const std::optional<Subnet> subnet = Subnet::parse(address))
      subnets.insert(subnet->host(0).text());
  };
  for (const std::string& subnet : has_bridge_ ? settings_.bridge_subnets : Strings{})
    add_subnet(rules.bridge_subnets, subnet);
  if (has_overlay_) {
    rules.cluster_bridge = overlay_.bridge_name();
    rules.vxlan = overlay_.vxlan_name();
    rules.links.insert({rules.cluster_bridge, rules.vxlan});
    rules.cluster = overlay_.network();
    rules.peers = overlay_.peer_addresses();
    rules.node_address = settings_.node_address;
    add_subnet(rules.cluster_subnets, rules.cluster.subnet);
  }
  for (const auto& [alloc, attachment] : all) {
    if (!attachment.is_on_bridge()) continue;
    rules.attachments.push_back(&attachment);
    for (const std::string& address : attachment.addresses)
      add_subnet(attachment.mode == model::kBridge ? rules.bridge_subnets : rules.cluster_subnets,
                 address);
  }
  return rules;
}

// The firewall comes first, so that no link is ever open without it.
Result<netlink::Link> SharedParts::prepare_for(const Attachment& attachment,
                                               const Attachments& all) {
  netlink::Links links = TRY(netlink::Links::open());
  TRY(take_stock(links, all));
  has_bridge_ = has_bridge_ || attachment.mode == model::kBridge;
  TRY(attachment.mode == model::kBridge ? map_ports(all) : follow(all, true));
  return ensure_bridge_of(links, attachment);
}

Result<netlink::Link> SharedParts::ensure_bridge_of(netlink::Links& links,
                                                    const Attachment& attachment) {
  const bool is_local = attachment.mode == model::kBridge;
  Bridge bridge{is_local ? settings_.bridge : overlay_.bridge_name(), owner_of_links(settings_)};
  // Finding the MTU takes longer with each link, and only a new bridge needs it.
  if (!links.find(bridge.name))
    bridge.mtu = is_local ? mtu_of_interface(links, settings_.node_address) : overlay_.mtu(links);
  return ensure_bridge(links, bridge, attachment.addresses);
}

// Finds what an earlier agent has made. no-leftovers: what belongs to a node that has no allocation
// on a bridge is removed, since that node may be gone. One that is not makes its own again.
Status SharedParts::take_stock(netlink::Links& links, const Attachments& all) {
  if (has_looked_) return {};
  const std::vector<netlink::Link> found = TRY(links.all());
  const std::string own = settings_.node.short_text();
  std::set<std::string> busy;
  std::set<std::string> owners;
  for (const netlink::Link& link : found) {
    const std::string owner = owner_in(link);
    if (owner.empty()) continue;
    owners.insert(owner);
    if (owner == own || std::ranges::count(found, link.index, &netlink::Link::master) > 0)
      busy.insert(owner);
    if (owner == own) (link.name == settings_.bridge ? has_bridge_ : has_overlay_) = true;
  }
  for (const netlink::Link& link : found) {
    if (link.name.starts_with("drover-") && !owner_in(link).empty() &&
        !busy.contains(owner_in(link)))
      TRY(links.remove(link.name));
  }
  has_bridge_ = has_bridge_ || has_any(all, model::kBridge);
  // A saved ruleset may have brought a table back at boot.
  if (std::error_code ignored; !owners.empty() || exists(settings_.folder, ignored))
    std::ignore = firewall_.remove_stale_tables(busy);
  has_looked_ = true;
  return {};
}

Result<bool> SharedParts::mend(const Attachments& all) {
  std::set<std::string> modes;
  if (!has_bridge_ && !has_overlay_) return false;
  netlink::Links links = TRY(netlink::Links::open());
  const bool was_changed = TRY(firewall_.mend());
  for (const auto& [alloc, attachment] : all) {
    if (attachment.is_on_bridge() && modes.insert(attachment.mode).second)
      TRY(ensure_bridge_of(links, attachment));
  }
  if (has_overlay_) TRY(overlay_.check_routes(links));
  return was_changed;
}

Status SharedParts::follow(const Attachments& all, bool may_join) {
  const bool wants_overlay =
      (may_join && overlay_.network().is_in_use) || has_any(all, model::kClusterNetwork);
  if (has_looked_ && !wants_overlay && !has_overlay_) return map_ports(all);
  netlink::Links links = TRY(netlink::Links::open());
  TRY(take_stock(links, all));
  has_overlay_ = has_overlay_ || wants_overlay;
  TRY(map_ports(all));
  if (wants_overlay) return overlay_.build(links);
  if (!has_overlay_) return {};
  TRY(overlay_.remove(links));
  TRY(links.remove(overlay_.bridge_name()));
  has_overlay_ = false;
  return map_ports(all);
}

Status SharedParts::remove() {
  TRY(follow({}, false));
  if (std::exchange(has_bridge_, false)) TRY(TRY(netlink::Links::open()).remove(settings_.bridge));
  return map_ports({});
}

}  // namespace drover::network
