#include "cluster/placement/feasibility.h"

#include <algorithm>

#include "model/constraint.h"

namespace drover::cluster {

bool in_pool(const model::Node& node, const model::Job& job) {
  return job.node_pool == "all" || job.node_pool == node.node_pool;
}

bool in_datacenters(const model::Node& node, const model::Job& job) {
  return std::ranges::any_of(job.datacenters, [&](const std::string& pattern) {
    return model::matches_wildcard(pattern, node.datacenter);
  });
}

std::string broken_rule(const model::Node& node, const model::Job& job, const model::Group& group) {
  std::vector<const std::vector<model::Constraint>*> lists{&job.constraints, &group.constraints};
  for (const model::Task& task : group.tasks) {
    if (std::ranges::find(node.drivers, task.driver) == node.drivers.end()) {
      return fmt::format("missing drivers: {}", task.driver);
    }
    if (!task.resources.devices.empty())
      return "missing devices: " + task.resources.devices[0].name;
    lists.push_back(&task.constraints);
  }
  for (const auto* constraints : lists) {
    for (const model::Constraint& constraint : *constraints) {
      if (!model::satisfies(node, constraint)) return model::to_text(constraint);
    }
  }
  for (const model::Port& port : group.ports()) {
    if (port.host_network == "default") continue;
    return fmt::format("missing host network {} for port {}", quote(port.host_network),
                       quote(port.label));
  }
  return "";
}

bool is_eligible(const model::Node& node, const model::Job& job, const model::Group& group) {
  return in_pool(node, job) && in_datacenters(node, job) && broken_rule(node, job, group).empty();
}

bool wants_distinct_hosts(const std::vector<model::Constraint>& constraints) {
  return std::ranges::any_of(constraints, [](const model::Constraint& constraint) {
    return constraint.operand == model::kDistinctHosts && constraint.r_target != "false";
  });
}

}  // namespace drover::cluster
