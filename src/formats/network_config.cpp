#include "formats/network_config.h"

#include <re2/re2.h>

#include "base/subnet.h"
#include "model/network.h"
#include "model/ranges.h"

namespace drover::formats {

namespace {

void check_subnet(const std::string& text, std::string_view key, bool is_v4, int longest,
                  const model::Place& place) {
  const std::optional<Subnet> subnet = Subnet::parse(text);
  place.require(
      subnet && subnet->is_v4 == is_v4 && subnet->length >= 4 && subnet->length <= longest, key,
      "{} must be an {} subnet from /4 to /{}, not {}", key, is_v4 ? "IPv4" : "IPv6", longest,
      quote(text));
}

}  // namespace

void check_network_settings(const AgentConfig& config, const model::Place& place) {
  static const RE2 kLinkName(R"([-\w.]{1,15})");
  const model::Place server = place.at("server");
  check_subnet(config.cluster.cluster_network_subnet, "cluster_network_subnet", true,
               model::kNodePrefixLength, server);
  server.require(config.cluster.cluster_network_port > 0 &&
                     config.cluster.cluster_network_port <= model::kHighestPort,
                 "cluster_network_port", "a port must be from 1 to 65535");
  const AgentConfig::Client& client = config.client;
  const model::Place here = place.at("client");
  check_subnet(client.bridge_network_subnet, "bridge_network_subnet", true, 30, here);
  if (!client.bridge_network_subnet_ipv6.empty())
    check_subnet(client.bridge_network_subnet_ipv6, "bridge_network_subnet_ipv6", false, 126, here);
  here.require(RE2::FullMatch(client.bridge_network_name, kLinkName), "bridge_network_name",
               "a bridge's name is up to 15 letters, digits, dashes and dots");
  here.require(client.cni_timeout > 0s, "cni_timeout", "cni_timeout must be above 0");
  for (const auto& [name, network] : client.host_network) {
    const model::Place block = here.at(model::labelled_step("host_network", name));
    block.require(network.cidr.empty() || Subnet::parse(network.cidr), "cidr",
                  "{} is not a subnet, such as 10.0.0.0/8", quote(network.cidr));
    block.require(model::parse_ranges(network.reserved_ports).has_value(), "reserved_ports",
                  R"(reserved_ports must be as in "22,8000-8100")");
  }
}

}  // namespace drover::formats
