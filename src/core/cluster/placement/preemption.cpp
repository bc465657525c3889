#include "core/cluster/placement/preemption.h"

#include <algorithm>
#include <array>

#include "base/probe.h"

namespace drover::cluster {
namespace {

// CPU, memory and disk, and then one for each resource that is asked for.
using Amounts = std::array<std::int64_t, 3 + std::tuple_size_v<decltype(resources::all())>>;

// What is still lacking; zero or less where there is enough.
class Shortfall {
 public:
  Shortfall(const Site& site, const Demand& demand) : node_(site.node()), demand_(demand) {
    model::Allotment lacking = demand.request();
    lacking.capacity = demand.on(node_) - site.usable;
    add(lacking, 1);
    for (std::size_t i = 0; i < demand.resources().size(); ++i)
      lack_[3 + i] -= demand.resources()[i]->supply(node_);
  }

  void add(const model::Allotment& allotment, int sign) {
    const Amounts amounts = amounts_of(allotment);
    for (std::size_t i = 0; i < lack_.size(); ++i) lack_[i] += sign * amounts[i];
  }

  [[nodiscard]] bool is_met() const { return std::ranges::max(lack_) <= 0; }

  // How far the allotment is from being exactly what is lacking.
  [[nodiscard]] double distance(const model::Allotment& allotment) const {
    const Amounts amounts = amounts_of(allotment);
    double sum = 0;
    for (std::size_t i = 0; i < lack_.size(); ++i) {
      if (lack_[i] <= 0) continue;
      const double share =
          static_cast<double>(lack_[i] - amounts[i]) / static_cast<double>(lack_[i]);
      sum += share * share;
    }
    return sum;
  }

 private:
  [[nodiscard]] Amounts amounts_of(const model::Allotment& allotment) const {
    const model::Capacity& capacity = allotment.capacity;
    Amounts amounts{capacity.cpu, capacity.memory_mb, capacity.disk_mb};
    for (std::size_t i = 0; i < demand_.resources().size(); ++i)
      amounts[3 + i] = demand_.resources()[i]->amount(allotment, node_);
    return amounts;
  }

  const model::Node& node_;
  const Demand& demand_;
  Amounts lack_{};
};

bool holds_wanted_item(const Alloc& tenant, const Demand& demand) {
  return demand.excludes_itself() &&
         !resources::conflict(demand.request(), tenant.allotment).empty();
}

}  // namespace

Victims over_budget(Draft& draft, const Victims& victims) {
  Victims over;
  for (const Alloc* victim : victims) {
    if (!draft.budgets().allows(*victim)) over.push_back(victim);
    draft.budgets().count(*victim, -1);
  }
  for (const Alloc* victim : victims) draft.budgets().count(*victim, 1);
  return over;
}

Victims choose_victims(Draft& draft, Row row, const Demand& demand, Serial job, int priority) {
  Shortfall shortfall(draft[row], demand);
  Victims victims;
  Victims candidates;
  for (const Alloc* tenant : draft[row].tenants) {
    if (!draft.stays(*tenant)) continue;
    const bool yields = tenant->slot.job != job && tenant->priority + kPriorityGap <= priority;
    if (holds_wanted_item(*tenant, demand)) {
      if (!yields) return {};
      probe<"a victim is chosen for its port">();
      victims.push_back(tenant);
      continue;
    }
    shortfall.add(tenant->allotment, 1);
    if (yields) candidates.push_back(tenant);
  }
  std::ranges::sort(victims, {}, &Alloc::serial);
  Victims chosen;
  while (!shortfall.is_met() && !candidates.empty()) {
    // Between equal candidates, the younger is chosen, since it has less work to lose.
    const auto next = std::ranges::min_element(candidates, {}, [&](const Alloc* tenant) {
      return std::tuple(!draft.budgets().allows(*tenant), tenant->priority,
                        shortfall.distance(tenant->allotment), ~tenant->serial);
    });
    draft.budgets().count(**next, -1);
    shortfall.add((*next)->allotment, -1);
    chosen.push_back(*next);
    candidates.erase(next);
  }
  for (const Alloc* tenant : chosen) draft.budgets().count(*tenant, 1);
  if (!shortfall.is_met()) return {};
  std::ranges::reverse(chosen);
  for (const Alloc* tenant : chosen) {
    shortfall.add(tenant->allotment, 1);
    probe<"a victim proves unnecessary">(shortfall.is_met());
    if (shortfall.is_met()) continue;
    shortfall.add(tenant->allotment, -1);
    victims.push_back(tenant);
  }
  return victims;
}

}  // namespace drover::cluster
