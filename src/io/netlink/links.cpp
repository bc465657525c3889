#include "io/netlink/links.h"

#include <arpa/inet.h>
#include <linux/if_link.h>
#include <linux/rtnetlink.h>
#include <linux/veth.h>
#include <net/if.h>

namespace drover::netlink {

namespace {

constexpr unsigned kCreate = NLM_F_CREATE | NLM_F_EXCL;
constexpr unsigned kReplace = NLM_F_CREATE | NLM_F_REPLACE;

unsigned char family_of(const Subnet& address) { return address.is_v4 ? AF_INET : AF_INET6; }

Link link_in(std::string_view answer) {
  const auto header = read_as<ifinfomsg>(answer);
  Attributes all = attributes_in(answer.substr(sizeof header));
  const auto text = [&](int type) {
    return std::string(all[type].substr(0, all[type].find('\0')));
  };
  return {header.ifi_index,
          text(IFLA_IFNAME),
          text(IFLA_IFALIAS),
          read_as<int>(all[IFLA_MTU]),
          read_as<int>(all[IFLA_MASTER]),
          (header.ifi_flags & IFF_UP) != 0,
          (header.ifi_flags & IFF_RUNNING) != 0};
}

// One queue is enough, and is much quicker to make than one for each processor.
void describe(Message& message, const std::string& name, int mtu) {
  message.put_text(IFLA_IFNAME, name)
      .put_number(IFLA_MTU, mtu)
      .put_number(IFLA_NUM_TX_QUEUES, 1)
      .put_number(IFLA_NUM_RX_QUEUES, 1);
}

Message new_link(const Link& link, const std::string& kind,
                 const std::function<void(Message&)>& add_details) {
  Message message(RTM_NEWLINK, kCreate, ifinfomsg{});
  describe(message, link.name, link.mtu);
  message.nest(IFLA_LINKINFO, [&] {
    message.put_text(IFLA_INFO_KIND, kind).nest(IFLA_INFO_DATA, [&] { add_details(message); });
  });
  return message;
}

Message neighbour_message(ndmsg header, const Subnet& address, std::string_view mac,
                          bool is_present) {
  header.ndm_state = NUD_PERMANENT;
  Message message(is_present ? RTM_NEWNEIGH : RTM_DELNEIGH, is_present ? kReplace : 0, header);
  return message.put(NDA_DST, address.bytes()).put(NDA_LLADDR, mac);
}

}  // namespace

Result<Links> Links::open() { return Links(TRY(Socket::open(NETLINK_ROUTE))); }

Status Links::change(Message message, std::string_view what, bool is_addition) {
  const Status status = socket_.ask(std::move(message), what);
  return status || status.error().code ==
                       (is_addition ? Error::Code::kConflict : Error::Code::kNotFound)
             ? Status()
             : status;
}

Result<Link> Links::find(const std::string& name) {
  Link link;
  TRY(socket_.ask(Message(RTM_GETLINK, 0, ifinfomsg{}).put_text(IFLA_IFNAME, name),
                  "find the link " + name,
                  [&](std::string_view answer) { link = link_in(answer); }));
  return link;
}

Result<std::vector<Link>> Links::all() {
  std::vector<Link> links;
  TRY(socket_.ask(Message(RTM_GETLINK, NLM_F_DUMP, ifinfomsg{}), "list the links",
                  [&](std::string_view answer) { links.push_back(link_in(answer)); }));
  return links;
}

Status Links::add_bridge(const Link& bridge, std::string_view mac) {
  const auto details = [](Message& message) {
    message.put_number(IFLA_BR_FORWARD_DELAY, 0)
        .put_number(IFLA_BR_MCAST_SNOOPING, std::uint8_t{0});
  };
  return change(new_link(bridge, "bridge", details).put(IFLA_ADDRESS, mac),
                "make the bridge " + bridge.name, true);
}

Status Links::add_veth(const Link& outer, const std::string& inner, std::string_view inner_mac,
                       int inner_namespace) {
  const auto details = [&](Message& message) {
    message.nest(VETH_INFO_PEER, [&] {
      const ifinfomsg header{};
      message.append(&header, sizeof header);
      describe(message, inner, outer.mtu);
      message.put(IFLA_ADDRESS, inner_mac).put_number(IFLA_NET_NS_FD, inner_namespace);
    });
  };
  return socket_.ask(new_link(outer, "veth", details).put_number(IFLA_MASTER, outer.master),
                     "make the link " + outer.name);
}

Status Links::add_vxlan(const Link& vxlan, std::string_view mac, const Subnet& local, int port) {
  const auto details = [&](Message& message) {
    message.put_number(IFLA_VXLAN_ID, 1)
        .put(local.is_v4 ? IFLA_VXLAN_LOCAL : IFLA_VXLAN_LOCAL6, local.bytes())
        .put_number(IFLA_VXLAN_PORT, htons(port))
        .put_number(IFLA_VXLAN_LEARNING, std::uint8_t{0});
  };
  return socket_.ask(new_link(vxlan, "vxlan", details).put(IFLA_ADDRESS, mac),
                     "make the VXLAN link " + vxlan.name);
}

Status Links::remove(const std::string& name) {
  return change(Message(RTM_DELLINK, 0, ifinfomsg{}).put_text(IFLA_IFNAME, name),
                "remove the link " + name, false);
}

Status Links::bring_up(const std::string& name, const std::string& alias) {
  Message message(RTM_SETLINK, 0, ifinfomsg{.ifi_flags = IFF_UP, .ifi_change = IFF_UP});
  message.put_text(IFLA_IFNAME, name);
  if (!alias.empty()) message.put(IFLA_IFALIAS, alias);
  return socket_.ask(std::move(message), "bring up the link " + name);
}

Status Links::allow_hairpin(int port) {
  Message message(RTM_SETLINK, 0, ifinfomsg{.ifi_family = AF_BRIDGE, .ifi_index = port});
  message.nest(IFLA_PROTINFO, [&] { message.put_number(IFLA_BRPORT_MODE, std::uint8_t{1}); });
  return socket_.ask(std::move(message), "set a link's hairpin mode");
}

Status Links::add_address(int link, const Subnet& address) {
  Message message(RTM_NEWADDR, kCreate,
                  ifaddrmsg{.ifa_family = family_of(address),
                            .ifa_prefixlen = static_cast<std::uint8_t>(address.length),
                            .ifa_flags = IFA_F_NODAD,
                            .ifa_index = static_cast<unsigned>(link)});
  message.put(IFA_LOCAL, address.bytes()).put(IFA_ADDRESS, address.bytes());
  if (address.is_v4 && address.length < 31)
    message.put(IFA_BROADCAST, Subnet{address.last()}.bytes());
  return change(std::move(message), "add the address " + address.text(), true);
}

Result<std::vector<Route>> Links::routes() {
  std::vector<Route> routes;
  TRY(socket_.ask(
      Message(RTM_GETROUTE, NLM_F_DUMP, rtmsg{}), "list the routes", [&](std::string_view answer) {
        const auto header = read_as<rtmsg>(answer);
        Attributes all = attributes_in(answer.substr(sizeof header));
        if (header.rtm_table != RT_TABLE_MAIN || header.rtm_type != RTN_UNICAST ||
            !all.contains(RTA_DST))
          return;
        Route& route =
            routes.emplace_back(Route{Subnet::of_bytes(all[RTA_DST]), read_as<int>(all[RTA_OIF])});
        route.destination.length = header.rtm_dst_len;
        if (all.contains(RTA_GATEWAY)) route.gateway = Subnet::of_bytes(all[RTA_GATEWAY]);
      }));
  return routes;
}

Status Links::set_route(const Route& route, bool is_present) {
  const Subnet& to = route.destination;
  Message message(is_present ? RTM_NEWROUTE : RTM_DELROUTE, is_present ? kReplace : 0,
                  rtmsg{.rtm_family = family_of(to),
                        .rtm_dst_len = static_cast<std::uint8_t>(to.length),
                        .rtm_table = RT_TABLE_MAIN,
                        .rtm_protocol = RTPROT_STATIC,
                        .rtm_type = RTN_UNICAST,
                        .rtm_flags = route.gateway ? unsigned{RTNH_F_ONLINK} : 0U});
  message.put(RTA_DST, to.bytes()).put_number(RTA_OIF, route.link);
  if (route.gateway) message.put(RTA_GATEWAY, route.gateway->bytes());
  return change(std::move(message), "change the route to " + to.text(), is_present);
}

Status Links::set_neighbour(int link, const Subnet& address, std::string_view mac,
                            bool is_present) {
  return change(neighbour_message({.ndm_family = family_of(address), .ndm_ifindex = link}, address,
                                  mac, is_present),
                "change the neighbour " + address.bare(), is_present);
}

Status Links::set_tunnel(int link, const Subnet& address, std::string_view mac, bool is_present) {
  return change(
      neighbour_message({.ndm_family = AF_BRIDGE, .ndm_ifindex = link, .ndm_flags = NTF_SELF},
                        address, mac, is_present),
      "change the tunnel to " + address.bare(), is_present);
}

}  // namespace drover::netlink
