#include "programs/lifecycle/cloud/target.h"

namespace drover::cloud {

Result<Census<std::string>::Listing> Target::nodes_by_instance() {
  Census<std::string>::Listing listing;
  for (Node& node : TRY(list_nodes())) listing[node.instance].push_back(std::move(node.id));
  return listing;
}

Result<hooks::NodeStatus> Target::visit_all(const Strings& ids, const hooks::NodeRequest& request) {
  hooks::NodeStatus all{.is_down = !ids.empty(), .is_overdue = true};
  for (const std::string& id : ids) {
    const hooks::NodeStatus one = TRY(apply_to_node(id, request));
    if (all.node.empty() || !one.is_down) all.node = one.node;
    if (all.obstacle.empty()) all.obstacle = one.obstacle;
    all.is_down &= one.is_down;
    all.is_overdue &= one.is_overdue || one.work == 0;
    all.work += one.work;
    all.system_work += one.system_work;
  }
  return all;
}

Result<hooks::NodeStatus> Target::request(const std::string& instance,
                                          const hooks::NodeRequest& request, Instant asked_at) {
  constexpr Duration kMemory = 1min;
  if (!request.looks_afresh) {
    const Strings known = TRY(census_.of(instance, asked_at - kMemory, asked_at));
    Result<hooks::NodeStatus> status = visit_all(known, request);
    // A 404 may be a proxy's. Only a new list can say that the node has gone.
    if (status ? !known.empty() : status.error().code != Error::Code::kNotFound) return status;
  }
  return visit_all(TRY(census_.of(instance, asked_at, asked_at)), request);
}

Status Target::remove(const std::string& instance, Instant asked_at) {
  for (const std::string& id : TRY(census_.of(instance, Instant{}, asked_at))) TRY(remove_node(id));
  return {};
}

Result<Strings> Target::marks() {
  Strings marks;
  for (Node& node : TRY(list_nodes())) {
    if (!node.mark.empty()) marks.push_back(std::move(node.mark));
  }
  return marks;
}

}  // namespace drover::cloud
