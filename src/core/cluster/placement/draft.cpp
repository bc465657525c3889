#include "core/cluster/placement/draft.h"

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

Result<model::Allotment> Draft::allot(Row row, const Demand& demand, Random& random) const {
  if (demand.resources().empty()) return demand.request();
  const Site& site = (*this)[row];
  std::vector<resources::Holding> held;
  held.reserve(site.tenants.size());
  for (const Alloc* tenant : site.tenants) held.push_back({&tenant->allotment, stays(*tenant)});
  return demand.allot(site.node(), held, random);
}

}  // namespace drover::cluster
