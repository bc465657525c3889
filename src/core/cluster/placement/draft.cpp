#include "core/cluster/placement/draft.h"

#include <bitset>

#include "base/check.h"

namespace drover::cluster {

Site& Draft::copy_of(Row row) {
  if (!copies_[row]) copies_[row] = std::make_unique<Site>(sites_[row]);
  return *copies_[row];
}

void Draft::vacate(const Alloc& alloc) {
  CHECK(alloc.wanted() && vacated_.insert(alloc.id).second);
  budgets_.count(alloc, -1);
  Site& site = copy_of(sites_.row_of(alloc.node));
  site.wanted = site.wanted - alloc.allotment.capacity;
}

void Draft::restore(const Alloc& alloc) {
  CHECK(vacated_.erase(alloc.id) == 1);
  budgets_.count(alloc, 1);
  Site& site = copy_of(sites_.row_of(alloc.node));
  site.wanted = site.wanted + alloc.allotment.capacity;
}

Status Draft::choose_ports(const Site& site, std::vector<model::Port>& ports,
                           Random& random) const {
  const model::Node& node = site.node();
  std::bitset<model::kHighestPort + 1> kept;  // For good.
  for (const int port : model::parse_ranges(node.reserved_ports).value_or(std::vector<int>{}))
    kept.set(port);
  auto busy = kept;  // For now.
  for (const Alloc* tenant : site.tenants) {
    for (const model::Port& port : tenant->allotment.ports) {
      busy.set(port.value);
      if (stays(*tenant)) kept.set(port.value);
    }
  }
  const int span = node.max_dynamic_port - node.min_dynamic_port + 1;
  for (model::Port& port : ports) {
    if (port.value != 0 && !port.ignore_collision && kept[port.value])
      return invalid("network: reserved port collision {}={}", port.label, port.value);
    const auto offset = static_cast<int>(random.below(span));
    // One that is being vacated would keep the newcomer waiting, so it comes last.
    for (int tried = 0; port.value == 0; ++tried) {
      if (tried >= 2 * span) return invalid("network: dynamic port selection failed");
      const int value = node.min_dynamic_port + ((offset + tried) % span);
      if (!(tried < span ? busy : kept)[value]) port.value = value;
    }
    busy.set(port.value);
    kept.set(port.value);
  }
  return {};
}

Result<std::vector<int>> Draft::choose_cores(const Site& site, int count) const {
  std::set<int> idle(site.node().cores.begin(), site.node().cores.end());
  std::set<int> being_vacated;
  for (const Alloc* tenant : site.tenants) {
    for (const int core : tenant->allotment.cores) {
      if (idle.erase(core) > 0) being_vacated.insert(core);
      if (stays(*tenant)) being_vacated.erase(core);
    }
  }
  std::vector<int> cores(idle.begin(), idle.end());
  cores.insert(cores.end(), being_vacated.begin(), being_vacated.end());
  if (std::ssize(cores) < count) return invalid("cores");
  cores.resize(count);
  return cores;
}

Result<model::Allotment> Draft::allot(Row row, const Demand& demand, Random& random) const {
  const Site& site = (*this)[row];
  model::Allotment allotment{.capacity = demand.on(site), .ports = demand.ports};
  if (demand.cores > 0) allotment.cores = TRY(choose_cores(site, demand.cores));
  if (!demand.ports.empty()) TRY(choose_ports(site, allotment.ports, random));
  return allotment;
}

}  // namespace drover::cluster
