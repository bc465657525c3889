#include "agent/network/bridge.h"

#include <fcntl.h>

#include <thread>

#include "base/time.h"
#include "io/netlink/namespaces.h"
#include "io/os/interfaces.h"

namespace drover::network {

namespace {

using netlink::set_sysctl;

std::string veth_of(const Attachment& attachment) {
  return "dv" + replace_all(attachment.alloc, "-", "").substr(0, 13);
}

std::vector<Subnet> parse_all(const Strings& addresses) {
  std::vector<Subnet> all;
  for (const std::string& text : addresses) {
    if (const std::optional<Subnet> address = Subnet::parse(text)) all.push_back(*address);
  }
  return all;
}

// A machine that forwards would ignore its routers' advertisements, and lose its default route.
Status forward_ipv6() {
  if (os::read_value("/proc/sys/net/ipv6/conf/all/forwarding") == "1") return {};
  for (const InterfaceAddress& each : os::interface_addresses()) {
    const std::string setting = fmt::format("ipv6/conf/{}/accept_ra", each.interface);
    if (os::read_value("/proc/sys/net/" + setting) == "1") TRY(set_sysctl(setting, "2"));
  }
  return set_sysctl("ipv6/conf/all/forwarding", "1");
}

// The settings are those that Docker gives a container. One that this kernel lacks is skipped.
Result<netlink::Links> furnish_namespace(bool has_ipv6) {
  for (const auto& [name, value] : {std::pair("ipv4/ip_unprivileged_port_start", "0"),
                                    {"ipv4/ping_group_range", "0 2147483647"},
                                    {"ipv6/conf/default/disable_ipv6", has_ipv6 ? "0" : "1"}})
    std::ignore = set_sysctl(name, value);
  netlink::Links inside = TRY(netlink::Links::open());
  TRY(inside.bring_up("lo"));
  return inside;
}

// The kernel notices a carrier a moment after both ends are up, and drops packets until then.
Status await_carrier(netlink::Links& links, const std::string& name) {
  for (Duration pause = 50us; pause < 2s; pause *= 2) {
    if (TRY(links.find(name)).is_running) return {};
    std::this_thread::sleep_for(pause);
  }
  return unavailable("the link {} has no carrier", name);
}

Status configure_inside(netlink::Links& inside, const std::vector<Subnet>& addresses) {
  const std::string name(model::kAllocInterface);
  TRY(inside.bring_up(name));
  const int link = TRY(inside.find(name)).index;
  for (const Subnet& address : addresses) {
    TRY(inside.add_address(link, address));
    TRY(inside.set_route({{0, 0, address.is_v4}, link, address.host(1)}));
  }
  return await_carrier(inside, name);
}

}  // namespace

std::string mac_for(const Subnet& address) { return "\x02\x64" + address.bytes(); }

int mtu_of_interface(netlink::Links& links, const std::string& address) {
  constexpr int kUsual = 1500;
  for (const InterfaceAddress& each : os::interface_addresses()) {
    if (each.address == address)
      return std::min(links.find(each.interface).value_or(netlink::Link{.mtu = kUsual}).mtu,
                      kUsual);
  }
  return kUsual;
}

Result<netlink::Link> ensure_bridge(netlink::Links& links, const Bridge& bridge,
                                    const Strings& addresses) {
  const std::vector<Subnet> subnets = parse_all(addresses);
  if (subnets.empty()) return invalid("it was given no address");
  Result<netlink::Link> link = links.find(bridge.name);
  if (!link) {
    TRY(links.add_bridge({.name = bridge.name, .mtu = bridge.mtu}, mac_for(subnets[0].host(1))));
    std::ignore = set_sysctl(fmt::format("ipv6/conf/{}/accept_dad", bridge.name), "0");
    std::ignore = set_sysctl(fmt::format("ipv6/conf/{}/accept_ra", bridge.name), "0");
    link = links.find(bridge.name);
  }
  const int index = TRY(link).index;
  if (!link->is_up || link->alias != bridge.owner) TRY(links.bring_up(bridge.name, bridge.owner));
  for (const Subnet& subnet : subnets) {
    TRY(subnet.is_v4 ? set_sysctl("ipv4/ip_forward", "1") : forward_ipv6());
    TRY(links.add_address(index, subnet.host(1)));
  }
  // This lets a port be mapped on 127.0.0.1. The firewall keeps allocations from the rest of
  // loopback.
  TRY(set_sysctl(fmt::format("ipv4/conf/{}/route_localnet", bridge.name), "1"));
  return link;
}

Status make_empty_namespace(const os::Path& path) {
  return netlink::make_namespace(
      path, [] { return furnish_namespace(true).map([](const netlink::Links&) {}); });
}

Status connect(const Attachment& attachment, const os::Path& path, const netlink::Link& link,
               bool has_hairpin) {
  const std::vector<Subnet> addresses = parse_all(attachment.addresses);
  std::optional<netlink::Links> inside;
  TRY(netlink::make_namespace(path, [&]() -> Status {
    inside = TRY(furnish_namespace(addresses.size() > 1));
    std::ignore = set_sysctl("ipv6/conf/default/accept_dad", "0");
    std::ignore = set_sysctl("ipv6/conf/default/accept_ra", "0");
    return {};
  }));
  netlink::Links outside = TRY(netlink::Links::open());
  const std::string veth = veth_of(attachment);
  TRY(outside.add_veth({.name = veth, .mtu = link.mtu, .master = link.index},
                       std::string(model::kAllocInterface), mac_for(addresses[0]),
                       TRY(os::open_file(path, O_RDONLY)).get()));
  // With an address of its own, each port would greet all the others.
  std::ignore = set_sysctl(fmt::format("ipv6/conf/{}/disable_ipv6", veth), "1");
  TRY(outside.bring_up(veth));
  if (has_hairpin) TRY(outside.allow_hairpin(TRY(outside.find(veth)).index));
  TRY(configure_inside(*inside, addresses));
  TRY(await_carrier(outside, veth));
  return await_carrier(outside, link.name);
}

Status disconnect(netlink::Links& links, const Attachment& attachment) {
  return links.remove(veth_of(attachment));
}

}  // namespace drover::network
