// A pod's network, names and ports.
#include <re2/re2.h>

#include "base/subnet.h"
#include "formats/drivers/registry.h"
#include "formats/manifest/container.h"
#include "model/ranges.h"
#include "model/validate.h"

namespace drover::formats {

namespace {

constexpr std::size_t kMostAliases = 1'000;
constexpr std::size_t kMostOptions = 100;

bool is_dns_name(const std::string& text) {
  static const RE2 kName(R"([\w][-\w.]{0,252})");
  return RE2::FullMatch(text, kName);
}

bool is_ip_address(const std::string& text) { return Subnet::parse(text) && !contains(text, "/"); }

void read_host_names(Fields& spec, PodContext& pod) {
  if (const std::string name = spec.text("hostname"); !name.empty()) {
    spec.require(is_dns_name(name) && name.size() < 64, "hostname", "it must be a DNS label");
    pod.host_name = name;
    pod.more_hosts = "{{ env \"jobset.address\" }} " + name + "\n";
  }
  spec.list("hostAliases", kMostAliases, [&](Fields& alias) {
    const std::string address = alias.required_text("ip");
    const Strings names = alias.texts("hostnames");
    alias.require(address.empty() || is_ip_address(address), "ip", "it is not an IP address");
    alias.require(std::ranges::all_of(names, is_dns_name), "hostnames", "each must be a DNS name");
    pod.more_hosts += fmt::format("{} {}\n", address, join(names, " "));
  });
}

void read_dns(Fields& spec, model::Network& network) {
  static const RE2 kOption(R"([-\w.:]+)");
  const bool is_alone = spec.choice("dnsPolicy", {"ClusterFirst", "ClusterFirstWithHostNet",
                                                  "Default", "None"}) == "None";
  model::Dns dns{.extends_nodes = !is_alone};
  spec.object("dnsConfig", [&](Fields& config) {
    dns.servers = config.texts("nameservers");
    dns.searches = config.texts("searches");
    config.require(std::ranges::all_of(dns.servers, is_ip_address), "nameservers",
                   "each must be an IP address");
    config.require(std::ranges::all_of(dns.searches, is_dns_name), "searches",
                   "each must be a DNS name");
    config.list("options", kMostOptions, [&](Fields& option) {
      const std::string name = option.required_text("name");
      const std::string value = option.text("value");
      dns.options.push_back(value.empty() ? name : name + ":" + value);
      option.require(name.empty() || RE2::FullMatch(dns.options.back(), kOption), "",
                     "it must be one word");
    });
  });
  spec.require(!is_alone || !dns.servers.empty(), "dnsPolicy", "None needs dnsConfig.nameservers");
  if (dns != model::Dns{.extends_nodes = true}) network.dns = std::move(dns);
}

}  // namespace

void read_pod_network(Fields& spec, PodContext& pod, model::Group& group) {
  const bool is_on_host = spec.flag("hostNetwork").value_or(false);
  spec.refuse("hostnameOverride setHostnameAsFQDN");
  if (!traits_of(pod.model).is_isolated()) {
    spec.refuse("hostname hostAliases dnsConfig", "raw_exec has the node's own names");
    spec.refuse_unless("dnsPolicy", {"ClusterFirst", "ClusterFirstWithHostNet", "Default"});
    return;
  }
  model::Network network;
  read_host_names(spec, pod);
  read_dns(spec, network);
  if (!is_on_host) {
    network.mode = model::kClusterNetwork;
    network.hostname = pod.host_name;
  }
  if (network != model::Network{}) group.networks = {std::move(network)};
}

// On its node's network, a port that a pod declares is reserved there. On its own, only a hostPort
// is.
std::pair<std::string, int> read_container_port(Fields& port, model::Group& group) {
  const bool is_own = group.network().has_namespace();
  port.require(!port.raw("containerPort").is_null(), "containerPort", "it is required");
  const int number = port.whole("containerPort", 1, model::kHighestPort).value_or(0);
  const int outer = port.whole("hostPort", 0, model::kHighestPort).value_or(0);
  port.require(is_own || outer == 0 || outer == number, "hostPort",
               "it must equal the containerPort, since this pod has its node's network");
  port.refuse("hostIP");
  port.require(port.choice("protocol", {"TCP", "UDP", "SCTP"}) != "SCTP" || !is_own || outer == 0,
               "protocol", "a hostPort for SCTP is not supported");
  const std::string usual = fmt::format("p{}", number);
  const bool is_repeat = std::ranges::count(group.ports(), usual, &model::Port::label) > 0;
  const std::string name = port.text(
      "name", is_repeat && is_own && outer > 0 ? fmt::format("{}-{}", usual, outer) : usual);
  group.networks.resize(1);
  const bool is_inner = is_own && outer == 0;
  std::vector<model::Port>& known =
      is_inner ? group.networks[0].inner_ports : group.networks[0].reserved_ports;
  const model::Port entry{name, is_own && !is_inner ? outer : number, is_own ? number : 0,
                          "default"};
  if (known.size() <= model::kMaxPorts &&
      std::ranges::count(known, entry.value, &model::Port::value) == 0)
    known.push_back(entry);
  return {name, number};
}

}  // namespace drover::formats
