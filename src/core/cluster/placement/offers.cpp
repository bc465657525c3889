#include "core/cluster/placement/offers.h"

#include "core/resources/resource.h"
#include "formats/drivers/registry.h"

namespace drover::cluster {

namespace {

using resources::FeasibilityClass;

FeasibilityClass class_with_all_drivers() {
  FeasibilityClass node;
  for (const formats::DriverTraits& driver : formats::all_drivers()) {
    if (driver.is_built) node.drivers.emplace_back(driver.name);
  }
  for (const std::string_view mode : {model::kNoNetwork, model::kBridge, model::kClusterNetwork})
    node.networks.emplace(mode, "");
  return node;
}

// `lack_of` says what a node lacks. Empty if some node lacks nothing.
std::string lacked_by_all(const Sites& sites, const auto& lack_of) {
  if (sites.size() == 0) return lack_of(class_with_all_drivers());
  std::vector<bool> is_tried(sites.class_limit());
  std::string lack;
  for (Row row = 0; row < sites.size(); ++row) {
    if (is_tried[sites[row].feasibility_class]) continue;
    is_tried[sites[row].feasibility_class] = true;
    lack = lack_of(sites.class_at(row));
    if (lack.empty()) break;
  }
  return lack;
}

}  // namespace

std::string unoffered(const Sites& sites, const model::Group& group) {
  for (const model::Task& task : group.tasks) {
    const std::string lack = lacked_by_all(sites, [&](const FeasibilityClass& node) {
      return std::ranges::count(node.drivers, task.driver) > 0 ? ""
                                                               : "missing drivers: " + task.driver;
    });
    if (!lack.empty()) return lack;
  }
  for (const resources::Resource* resource : {&resources::devices(), &resources::ports()}) {
    const std::string lack = lacked_by_all(
        sites, [&](const FeasibilityClass& node) { return resource->missing(group, node); });
    if (!lack.empty()) return lack;
  }
  // An older node needs an upgrade, which has a reason of its own.
  return lacked_by_all(sites, [&](const FeasibilityClass& node) {
    return node.networks.empty() ? "" : resources::network_trouble(group, node);
  });
}

}  // namespace drover::cluster
