#include "model/node.h"

#include <algorithm>
#include <cctype>

#include "base/subnet.h"
#include "model/validate.h"

namespace drover::model {

std::optional<std::string> Node::property(std::string_view reference) const {
  if (reference == "node.unique.id") return id.text();
  if (reference == "node.unique.name") return name;
  if (reference == "node.datacenter") return datacenter;
  if (reference == "node.region") return region;
  if (reference == "node.class") return node_class;
  if (reference == "node.pool") return node_pool;
  const std::string* value = nullptr;
  if (reference.starts_with("attr.")) value = lookup(attributes, reference.substr(5));
  if (reference.starts_with("meta.")) value = lookup(meta, reference.substr(5));
  if (value != nullptr) return *value;
  // The labels that Kubernetes gives every node, so that its manifests carry over.
  static const StringMap kLabels{{"meta.kubernetes.io/hostname", "node.unique.name"},
                                 {"meta.kubernetes.io/os", "attr.kernel.name"},
                                 {"meta.kubernetes.io/arch", "attr.cpu.arch"},
                                 {"meta.topology.kubernetes.io/zone", "meta.zone"}};
  const std::string* other = lookup(kLabels, reference);
  return other == nullptr ? std::nullopt : property(*other);
}

StringMap Node::properties() const {
  StringMap all;
  for (const char* key : {"node.unique.id", "node.unique.name", "node.datacenter", "node.region",
                          "node.class", "node.pool"})
    all[key] = property(key).value_or("");
  for (const auto& [key, value] : attributes) all["attr." + key] = value;
  for (const auto& [key, value] : meta) all["meta." + key] = value;
  return all;
}

Status check_scope_name(std::string_view name) {
  const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_'; };
  if (!name.empty() && name.size() <= kMaxNameLength && std::ranges::all_of(name, allowed))
    return {};
  return invalid("invalid name {}: use 1 to {} letters, digits, dashes and underscores",
                 quote(name), kMaxNameLength);
}

std::string Node::zone() const {
  const std::string* label = lookup(meta, "zone");
  return label == nullptr || label->empty() ? datacenter : datacenter + "/" + *label;
}

Status check_node(const Node& node) {
  if (node.taints.size() > kMaxTaints) return invalid("a node has at most {} taints", kMaxTaints);
  for (const Taint& taint : node.taints) TRY(check_taint(taint));
  constexpr std::int64_t kMost = std::int64_t{1} << 40U;  // Sums of these cannot overflow.
  if (!node.id || node.name.empty() || node.datacenter.empty())
    return invalid("a node needs an id, a name and a datacenter");
  if (const Status named = check_scope_name(node.node_pool); !named)
    return invalid("node_pool: {}", named.error().message);
  if (node.node_pool == "all") return invalid("a node cannot join the node pool \"all\"");
  if (!Capacity{}.excess_over(node.reserved).empty() ||
      !node.total.excess_over({kMost, kMost, kMost}).empty() || node.mhz_per_core < 0) {
    return invalid("the node's resources are out of range");
  }
  if (const std::string_view over = node.reserved.excess_over(node.total); !over.empty())
    return invalid("the client block reserves more {} than the node has", over);
  if (node.min_dynamic_port < 1 || node.max_dynamic_port > kHighestPort ||
      !parse_ranges(node.reserved_ports)) {
    return invalid("the node's ports are out of range");
  }
  if (node.min_dynamic_port > node.max_dynamic_port)
    return invalid("min_dynamic_port is above max_dynamic_port");
  for (const auto& [name, network] : node.host_networks) {
    if (!parse_ranges(network.reserved_ports))
      return invalid("the reserved_ports of host_network {} are out of range", quote(name));
  }
  if (!std::ranges::all_of(node.bridge_subnets,
                           [](const std::string& text) { return Subnet::parse(text).has_value(); }))
    return invalid("a bridge's subnet is not in CIDR form");
  if (node.max_kill_timeout < 0s || node.max_kill_timeout > kLongestWait)
    return invalid("max_kill_timeout is out of range");
  return {};
}

}  // namespace drover::model
