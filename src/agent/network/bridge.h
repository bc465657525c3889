// Bridges, and the links from allocations' namespaces to them.
#pragma once

#include "agent/network/attachment.h"
#include "io/netlink/links.h"

namespace drover::network {

struct Bridge {
  std::string name;
  std::string owner;  // What its link's alias says.
  int mtu = 0;
};

// A MAC address follows from the IPv4 address, so no neighbour holds a wrong one when that is used
// again.
std::string mac_for(const Subnet& address);
// That of the link which has this address.
int mtu_of_interface(netlink::Links& links, const std::string& address);

// Makes the bridge, or mends it, with a gateway for the subnet of each address.
Result<netlink::Link> ensure_bridge(netlink::Links& links, const Bridge& bridge,
                                    const Strings& addresses);
// Makes the attachment's namespace at `path`, with a link to the bridge. Requires: ensure_bridge()
// has given `link`.
Status connect(const Attachment& attachment, const os::Path& path, const netlink::Link& link,
               bool has_hairpin);
// Makes a namespace at `path` that has only loopback.
Status make_empty_namespace(const os::Path& path);
Status disconnect(netlink::Links& links, const Attachment& attachment);

}  // namespace drover::network
