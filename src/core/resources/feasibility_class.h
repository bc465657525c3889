#pragma once

#include "model/node.h"

namespace drover::resources {

// All that decides whether a node suits a group, before the group's constraints are tried. Nodes of
// one class share a cached answer, and the code that gives it sees nothing but this. So whatever
// that code reads is part of the cache's key.
struct FeasibilityClass {
  std::string datacenter;
  std::string node_class;
  std::string node_pool;
  Strings features;
  Strings drivers;
  StringMap ailing_drivers;
  Strings drivers_with_any_path{};  // The drivers that may mount any host path for a pod.
  model::HostVolumes host_volumes;
  std::vector<model::Taint> taints{};
  Strings host_networks{};
  StringMap networks{};

  auto operator<=>(const FeasibilityClass&) const = default;
};

FeasibilityClass feasibility_class_of(const model::Node& node, std::vector<model::Taint> taints);

// Why the node cannot give the group its network now. Empty if it can.
std::string network_trouble(const model::Group& group, const FeasibilityClass& node);

}  // namespace drover::resources
