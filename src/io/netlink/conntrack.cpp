#include "io/netlink/conntrack.h"

#include <arpa/inet.h>
#include <linux/netfilter/nfnetlink.h>
#include <linux/netfilter/nfnetlink_conntrack.h>
#include <linux/netlink.h>

#include "io/netlink/socket.h"

namespace drover::netlink {

namespace {

constexpr unsigned kOfConntrack = unsigned{NFNL_SUBSYS_CTNETLINK} << 8U;

Connection connection_in(std::string_view tuple) {
  Attributes parts = attributes_in(tuple);
  Attributes addresses = attributes_in(parts[CTA_TUPLE_IP]);
  Attributes ports = attributes_in(parts[CTA_TUPLE_PROTO]);
  const bool is_v4 = addresses.contains(CTA_IP_V4_SRC);
  return {.source = Subnet::of_bytes(addresses[is_v4 ? CTA_IP_V4_SRC : CTA_IP_V6_SRC]),
          .destination = Subnet::of_bytes(addresses[is_v4 ? CTA_IP_V4_DST : CTA_IP_V6_DST]),
          .port = ntohs(read_as<std::uint16_t>(ports[CTA_PROTO_DST_PORT])),
          .is_udp = read_as<std::uint8_t>(ports[CTA_PROTO_NUM]) == IPPROTO_UDP};
}

}  // namespace

Status forget_connections(const std::function<bool(const Connection&)>& is_stale) {
  Socket socket = TRY(Socket::open(NETLINK_NETFILTER));
  std::vector<Message> deletions;
  TRY(socket.ask(Message(kOfConntrack | IPCTNL_MSG_CT_GET, NLM_F_DUMP, nfgenmsg{}),
                 "list the tracked connections", [&](std::string_view answer) {
                   Attributes all = attributes_in(answer.substr(sizeof(nfgenmsg)));
                   Connection connection = connection_in(all[CTA_TUPLE_ORIG]);
                   connection.answerer = connection_in(all[CTA_TUPLE_REPLY]).source;
                   // A deletion that names no connection would flush them all.
                   if (all[CTA_TUPLE_ORIG].empty() || !is_stale(connection)) return;
                   Message& deletion = deletions.emplace_back(kOfConntrack | IPCTNL_MSG_CT_DELETE,
                                                              0, read_as<nfgenmsg>(answer));
                   deletion.put(CTA_TUPLE_ORIG | NLA_F_NESTED, all[CTA_TUPLE_ORIG]);
                   if (all.contains(CTA_ZONE)) deletion.put(CTA_ZONE, all[CTA_ZONE]);
                 }));
  for (Message& deletion : deletions) {
    const Status deleted = socket.ask(std::move(deletion), "delete a tracked connection");
    if (!deleted && deleted.error().code != Error::Code::kNotFound) return deleted;
  }
  return {};
}

}  // namespace drover::netlink
