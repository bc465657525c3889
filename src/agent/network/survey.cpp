#include "agent/network/survey.h"

#include <linux/capability.h>
#include <net/if.h>
#include <sys/prctl.h>

#include "agent/network/cni.h"
#include "io/netlink/links.h"

namespace drover::network {

namespace {

// A wider route through a gateway gives way to the subnet, as the default route does.
std::string overlap_of(const std::string& text, const std::vector<netlink::Route>& routes,
                       const std::function<bool(int)>& is_own) {
  const std::optional<Subnet> subnet = Subnet::parse(text);
  for (const netlink::Route& route : routes) {
    const Subnet& to = route.destination;
    if (subnet && !is_own(route.link) &&
        (subnet->holds(to) || (!route.gateway && to.length >= 8 && to.holds(*subnet))))
      return fmt::format("its subnet {} overlaps the node's route to {}", text, to.text());
  }
  return "";
}

std::string trouble_of_bridge(const Settings& settings, netlink::Links& links,
                              const std::vector<netlink::Route>& routes) {
  const netlink::Link bridge = links.find(settings.bridge).value_or(netlink::Link{});
  if (bridge.index != 0 && bridge.alias != owner_of_links(settings)) {
    // One that an earlier node has left, or that a crash left unnamed, is taken over once it is
    // idle.
    const bool is_left = bridge.alias.starts_with("drover") ||
                         (bridge.alias.empty() &&
                          std::ranges::count(routes, bridge.index, &netlink::Route::link) == 0);
    if (!is_left || std::ranges::count(links.all().value_or(std::vector<netlink::Link>{}),
                                       bridge.index, &netlink::Link::master) > 0)
      return fmt::format(
          "the link {} is another program's: delete it, or set bridge_network_name and "
          "bridge_network_subnet",
          settings.bridge);
  }
  for (const std::string& subnet : settings.bridge_subnets) {
    if (const std::string overlap =
            overlap_of(subnet, routes, [&](int link) { return link == bridge.index; });
        !overlap.empty())
      return overlap + ": set bridge_network_subnet";
  }
  return "";
}

std::string trouble_of_cluster(const std::string& range,
                               const std::vector<netlink::Route>& routes) {
  std::map<int, bool> known;
  const std::string overlap = overlap_of(range, routes, [&](int link) {
    std::array<char, IF_NAMESIZE> name{};
    const auto [entry, is_new] = known.try_emplace(link);
    if (is_new && if_indextoname(link, name.data()) != nullptr)
      entry->second = std::string_view(name.data()).starts_with("drover-");
    return entry->second;
  });
  return overlap.empty() ? "" : overlap + ": set the servers' cluster_network_subnet";
}

}  // namespace

std::string owner_of_links(const Settings& settings) { return "drover " + settings.node.text(); }

StringMap survey_modes(const Settings& settings, const std::string& cluster_range) {
  StringMap modes{{std::string(model::kNoNetwork), ""},
                  {std::string(model::kBridge), ""},
                  {std::string(model::kClusterNetwork), ""}};
  for (const auto& [name, config] : read_cni_networks(settings))
    modes[std::string(model::kCniPrefix) + name] = config ? "" : config.error().message;
  Result<netlink::Links> links = netlink::Links::open();
  if (geteuid() != 0 || prctl(PR_CAPBSET_READ, CAP_NET_ADMIN) != 1 ||
      prctl(PR_CAPBSET_READ, CAP_SYS_ADMIN) != 1 || !links) {
    for (auto& [mode, trouble] : modes)
      trouble = "the agent must run as root, and be allowed to change the network";
    return modes;
  }
  const std::vector<netlink::Route> routes =
      links->routes().value_or(std::vector<netlink::Route>{});
  modes[std::string(model::kBridge)] = trouble_of_bridge(settings, *links, routes);
  modes[std::string(model::kClusterNetwork)] = trouble_of_cluster(cluster_range, routes);
  return modes;
}

}  // namespace drover::network
