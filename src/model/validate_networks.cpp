#include <re2/re2.h>

#include <set>

#include "base/subnet.h"
#include "model/ranges.h"
#include "model/validate.h"

namespace drover::model {

namespace {

void validate_ports(const Group& group, const Place& place) {
  const std::vector<Port> ports = group.ports();
  place.require(ports.size() <= kMaxPorts, "", "a group has a limit of {} ports", kMaxPorts);
  std::set<std::string> labels;
  std::map<std::pair<std::string, int>, std::string> taken;
  for (const Port& port : ports) {
    const Place here = place.at(labelled_step("port", port.label));
    validate_name(port.label, "port", here);
    here.require(labels.insert(port.label).second, "", "Port label {} already in use", port.label);
    here.require(port.value >= 0, "static", "Port {} cannot be negative", port.label);
    here.require(port.value <= kHighestPort, "static", "Port {} ({}) cannot be greater than {}",
                 port.label, port.value, kHighestPort);
    here.require(port.to >= -1, "to", "Port {} cannot be mapped to negative value {}",
                 quote(port.label), port.to);
    here.require(port.to <= kHighestPort, "to",
                 "Port {} cannot be mapped to a port ({}) greater than {}", quote(port.label),
                 port.to, kHighestPort);
    here.require(!port.ignore_collision || !group.network().has_namespace(), "ignore_collision",
                 "Port {} collision may not be ignored on non-host network mode {}",
                 quote(port.label), quote(group.network().mode));
    const auto [holder, is_first] = taken.try_emplace({port.host_network, port.value}, port.label);
    here.require(is_first || port.value == 0 || port.ignore_collision, "static",
                 "Static port {} already reserved by {}", port.value, holder->second);
  }
}

// These become lines of resolv.conf.
void validate_dns(const Dns& dns, const Place& place) {
  static const RE2 kWord(R"([^\s]+)");
  for (const std::string& server : dns.servers)
    place.require(
        contains(server, "${") || (Subnet::parse(split(server, "%")[0]) && !contains(server, "/")),
        "servers", "{} is not an IP address", quote(server));
  for (const auto& [words, key] : {std::pair(&dns.servers, "servers"),
                                   {&dns.searches, "searches"},
                                   {&dns.options, "options"}}) {
    for (const std::string& word : *words)
      place.require(RE2::FullMatch(word, kWord), key, "{} must be one word", quote(word));
  }
}

void validate_mode(const Network& network, const Place& place) {
  static const RE2 kMode("|host|none|bridge|cluster|cni/.+");
  static const RE2 kHostName(R"((?:[-\w.]|\$\{[^}]+\})*)");
  static const RE2 kBadLabel(R"(^\.|\.\.|[-\w]{64})");
  place.require(
      RE2::FullMatch(network.mode, kMode), "mode",
      R"(network mode {} is unknown: it is "host", "bridge", "cluster", "none" or "cni/NAME")",
      quote(network.mode));
  place.require(RE2::FullMatch(network.hostname, kHostName) &&
                    !RE2::PartialMatch(network.hostname, kBadLabel),
                "hostname", "Hostname {} is not a valid DNS name", quote(network.hostname));
  place.require(network.hostname.empty() || network.has_namespace(), "hostname",
                R"(hostname cannot be set on a group in the "host" networking mode)");
  if (network.dns) validate_dns(*network.dns, place.at("dns"));
  for (const auto& [key, value] : network.cni.value_or(Cni{}).args)
    place.at("cni").require(!contains(key + value, ";") && !contains(key, "="), "args",
                            R"(the argument {} cannot hold ";", nor its name "=")", quote(key));
}

}  // namespace

void validate_networks(const Group& group, const Place& place) {
  validate_ports(group, place);
  validate_mode(group.network(), place);
  for (const Network* other : group.all_networks()) {
    place.require(other == &group.network() ||
                      ((!other->has_namespace() || other->mode == group.network().mode) &&
                       other->hostname.empty() && !other->dns && !other->cni),
                  "", "mode, hostname, dns and cni belong in the group's first network block");
  }
}

}  // namespace drover::model
