#include "core/resources/feasibility_class.h"

#include "formats/drivers/registry.h"

namespace drover::resources {

FeasibilityClass feasibility_class_of(const model::Node& node, std::vector<model::Taint> taints) {
  FeasibilityClass result{.datacenter = node.datacenter,
                          .node_class = node.node_class,
                          .node_pool = node.node_pool,
                          .features = node.features,
                          .drivers = node.drivers,
                          .ailing_drivers = node.conditions.ailing_drivers,
                          .host_volumes = node.host_volumes,
                          .taints = std::move(taints),
                          .host_networks = keys_of(node.host_networks),
                          .networks = node.conditions.networks};
  for (const formats::DriverTraits& driver : formats::all_drivers()) {
    if (!driver.any_path_attribute.empty() && node.attributes.contains(driver.any_path_attribute))
      result.drivers_with_any_path.emplace_back(driver.name);
  }
  return result;
}

std::string network_trouble(const model::Group& group, const FeasibilityClass& node) {
  const model::Network& network = group.network();
  if (!network.has_namespace()) return "";
  const std::string* trouble = lookup(node.networks, network.mode);
  if (trouble == nullptr) return fmt::format("missing network {}", quote(network.mode));
  return trouble->empty() ? ""
                          : fmt::format("missing network {} ({})", quote(network.mode), *trouble);
}

}  // namespace drover::resources
