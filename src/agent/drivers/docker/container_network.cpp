// A container's network, names and ports.
#include "agent/drivers/docker/container_spec.h"

namespace drover::client::docker {

namespace {

// A task's own `network` block, which is the older way, publishes all of its ports.
Strings published_labels(const Start& start, const formats::DockerConfig& config) {
  Strings labels = config.ports;
  std::ranges::copy(keys_of(config.port_map), std::back_inserter(labels));
  for (const model::Port& port : model::ports_of(start.task.resources.networks))
    labels.push_back(port.label);
  return labels;
}

void publish_ports(const Start& start, const formats::DockerConfig& config, JsonObject& spec,
                   JsonObject& host) {
  const std::string& mode = config.network_mode;
  if (mode == "none" || mode.starts_with("container:")) return;
  const Strings labels = published_labels(start, config);
  const StringMap& inner_ports = config.port_map;
  JsonObject exposed;
  JsonObject bindings;
  for (const model::Port& port : start.order.assignment.allotment.ports) {
    if (std::ranges::count(labels, port.label) == 0) continue;
    for (const char* protocol : {"/tcp", "/udp"}) {
      const std::string inner = node::inner_port(port, inner_ports) + protocol;
      exposed[inner] = JsonObject{};
      bindings.emplace(inner, JsonArray{})
          .first->value()
          .get_array()
          .push_back(JsonObject{{"HostIp", start.order.node->address_of(port)},
                                {"HostPort", std::to_string(port.value)}});
    }
  }
  spec["ExposedPorts"] = std::move(exposed);
  // With the host's network nothing is published, but tools find ports by these.
  host["PortBindings"] = std::move(bindings);
  if (mode == "host") return;
  JsonObject endpoint = without_unset({{"Aliases", array_of(config.network_aliases)}});
  JsonObject addresses =
      without_unset({{"IPv4Address", config.ipv4_address}, {"IPv6Address", config.ipv6_address}});
  if (!addresses.empty()) endpoint["IPAMConfig"] = std::move(addresses);
  if (!endpoint.empty())
    spec["NetworkingConfig"]
        .emplace_object()["EndpointsConfig"]
        .emplace_object()[mode.empty() ? "bridge" : mode] = std::move(endpoint);
}

}  // namespace

bool joins_group_network(const Start& start, const formats::DockerConfig& config) {
  return !start.network.space.empty() && config.network_mode.empty();
}

Result<std::vector<NameFile>> add_network(const Start& start, const formats::DockerConfig& config,
                                          JsonObject& spec, JsonObject& host) {
  model::Dns dns{config.dns_servers, config.dns_search_domains, config.dns_options};
  if (joins_group_network(start, config)) {
    std::string name = config.hostname.empty() ? TRY(host_name_of(start)) : config.hostname;
    if (name.empty()) name = replace_all(start.order.id.alloc.text(), "-", "").substr(0, 12);
    spec["Hostname"] = name;
    return name_files_of(start, name, dns, config.extra_hosts);
  }
  if (start.group.network().dns && !config.network_mode.starts_with("container:"))
    dns = resolver_of(start, dns);
  const JsonObject settings = without_unset({{"NetworkMode", config.network_mode},
                                             {"Dns", array_of(dns.servers)},
                                             {"DnsSearch", array_of(dns.searches)},
                                             {"DnsOptions", array_of(dns.options)},
                                             {"ExtraHosts", array_of(config.extra_hosts)}});
  host.insert(settings.begin(), settings.end());
  // The group's own network has taken the ports.
  if (start.network.space.empty()) publish_ports(start, config, spec, host);
  return std::vector<NameFile>{};
}

}  // namespace drover::client::docker
