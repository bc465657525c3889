#include "agent/network/overlay.h"

#include "agent/network/survey.h"
#include "base/reflect.h"
#include "io/netlink/namespaces.h"
#include "io/os/interfaces.h"

namespace drover::network {

namespace {

constexpr const char* kPeersFile = "peers.json";

// A node's end of the tunnel has the first address of its subnet.
Status set_peer(netlink::Links& links, int vxlan, const std::string& subnet_text,
                const std::string& address_text, bool is_present) {
  const std::optional<Subnet> subnet = Subnet::parse(subnet_text);
  const std::optional<Subnet> address = Subnet::parse(address_text);
  if (!subnet || !address) return {};
  TRY(links.set_tunnel(vxlan, *address, mac_for(*subnet), is_present));
  TRY(links.set_neighbour(vxlan, *subnet, mac_for(*subnet), is_present));
  return links.set_route({*subnet, vxlan, subnet}, is_present);
}

}  // namespace

Overlay::Overlay(const Settings& settings) : settings_(settings) {
  std::ignore = reflect::read<reflect::Keys::kMember>(
      os::read_file(settings.folder / kPeersFile).and_then(parse_json).value_or(nullptr), known_);
}

Status Overlay::take_news(const std::optional<model::ClusterNetwork>& network,
                          const std::vector<model::Peer>& peers) {
  has_news_ = true;
  const bool was_in_use = known_.network.is_in_use;
  if (network) known_ = {*network, {}};
  for (const model::Peer& peer : peers) {
    known_.peers.erase(peer.subnet);
    if (Subnet::parse(peer.address)) known_.peers[peer.subnet] = peer.address;
  }
  if (!was_in_use && !known_.network.is_in_use) return {};
  JsonWriter out;
  reflect::write<reflect::Keys::kMember>(out, known_);
  TRY(os::make_directory(settings_.folder, 0700));
  return os::write_file_durably(settings_.folder / kPeersFile, out.take());
}

// A node on this very machine needs no tunnel, and one of the other IP version can have none.
StringMap Overlay::remote_peers() const {
  const InterfaceAddresses own = os::interface_addresses();
  StringMap peers = known_.peers;
  std::erase_if(peers, [&](const auto& peer) {
    const std::string& address = peer.second;
    return peer.first == known_.network.subnet || address.starts_with("127.") ||
           contains(address, ":") != contains(settings_.node_address, ":") ||
           std::ranges::count(own, address, &InterfaceAddress::address) > 0;
  });
  return peers;
}

Strings Overlay::peer_addresses() const {
  Strings addresses;
  for (const auto& [subnet, address] : known_.peers) addresses.push_back(address);
  return addresses;
}

int Overlay::mtu(netlink::Links& links) const {
  const int overhead = contains(settings_.node_address, ":") ? 70 : 50;
  return mtu_of_interface(links, settings_.node_address) - overhead;
}

// A link's alias says how it was made, since the kernel cannot change all of that in place.
Result<netlink::Link> Overlay::ensure_vxlan(netlink::Links& links) {
  const std::string name = vxlan_name();
  const model::ClusterNetwork& network = known_.network;
  const std::string alias = fmt::format("{} {} {} {}", owner_of_links(settings_), network.subnet,
                                        settings_.node_address, network.port);
  if (Result<netlink::Link> link = links.find(name);
      link && link->alias == alias && link->is_running)
    return link;
  const std::optional<Subnet> subnet = Subnet::parse(network.subnet);
  const std::optional<Subnet> local = Subnet::parse(settings_.node_address);
  if (!subnet || !local) return invalid("the node has no address for the cluster network");
  TRY(links.remove(name));
  TRY(links.add_vxlan({.name = name, .mtu = mtu(links)}, mac_for(*subnet), *local, network.port));
  std::ignore = netlink::set_sysctl(fmt::format("ipv6/conf/{}/disable_ipv6", name), "1");
  netlink::Link link = TRY(links.find(name));
  TRY(links.add_address(link.index, {subnet->first(), subnet->width()}));
  TRY(links.bring_up(name, alias));
  return link;
}

Status Overlay::build(netlink::Links& links) {
  if (std::exchange(has_news_, false)) remote_ = remote_peers();
  const StringMap& wanted = remote_;
  if (wanted.empty()) return remove(links);
  const int vxlan = TRY(ensure_vxlan(links)).index;
  if (std::exchange(vxlan_, vxlan) != vxlan) {
    // An earlier agent may have left routes to nodes that have since gone.
    routed_.clear();
    for (const netlink::Route& route : TRY(links.routes())) {
      if (route.link == vxlan && !wanted.contains(route.destination.text()))
        TRY(links.set_route(route, false));
    }
  }
  for (const auto& [subnet, address] : StringMap(routed_)) {
    if (wanted.contains(subnet)) continue;
    TRY(set_peer(links, vxlan, subnet, address, false));
    routed_.erase(subnet);
  }
  for (const auto& [subnet, address] : wanted) {
    if (routed_[subnet] != address) TRY(set_peer(links, vxlan, subnet, address, true));
    routed_[subnet] = address;
  }
  return {};
}

Status Overlay::check_routes(netlink::Links& links) {
  if (!routed_.empty() &&
      std::ranges::count(TRY(links.routes()), vxlan_, &netlink::Route::link) != std::ssize(routed_))
    vxlan_ = 0;
  return {};
}

std::string Overlay::isolation() const {
  const auto kind_of = [](const std::string& address) {
    if (address.starts_with("127.") || address == "::1") return "on loopback";
    return contains(address, ":") ? "of IPv6" : "of IPv4";
  };
  const std::string_view own = kind_of(settings_.node_address);
  const auto alike = std::ranges::count_if(
      known_.peers, [&](const auto& peer) { return own == kind_of(peer.second); });
  const bool is_outnumbered =
      own == "on loopback"
          ? alike < std::ssize(known_.peers)
          : 2 * alike < std::ranges::count_if(
                            known_.peers,
                            [](const auto& peer) { return !peer.second.starts_with("127."); });
  return is_outnumbered
             ? fmt::format(
                   "the node's address {} is {}, unlike other nodes': set network_interface",
                   settings_.node_address, own)
             : "";
}

Status Overlay::remove(netlink::Links& links) {
  vxlan_ = 0;
  return links.remove(vxlan_name());
}

}  // namespace drover::network
