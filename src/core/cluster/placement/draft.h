#pragma once

#include <set>

#include "base/random.h"
#include "base/result.h"
#include "core/cluster/disruption/budgets.h"
#include "core/cluster/kernel/state.h"
#include "core/cluster/nodes/sites.h"

namespace drover::cluster {

// What each of a group's allocations asks of a node.
struct Demand {
  explicit Demand(const model::Group& group)
      : capacity(model::demand_of(group)), cores(model::cores_of(group)), ports(group.ports()) {}

  // A whole core costs its node's clock speed.
  [[nodiscard]] model::Capacity on(const Site& site) const {
    return cores == 0 ? capacity
                      : capacity + model::Capacity{std::int64_t{cores} * site.node().mhz_per_core};
  }

  model::Capacity capacity;
  int cores;
  std::vector<model::Port> ports;
};

// The sites as a plan would leave them. It copies only those that it changes.
//
// The room of an allocation that is told to stop counts as open. exit-releases holds all the same:
// the node starts a newcomer only after the exits.
class Draft {
 public:
  Draft(const State& state, Instant now)
      : sites_(state.sites()), copies_(sites_.size()), budgets_(state, now) {}

  // As the plan so far leaves them.
  Budgets& budgets() { return budgets_; }

  [[nodiscard]] const Sites& base() const { return sites_; }
  const Site& operator[](Row row) const { return copies_[row] ? *copies_[row] : sites_[row]; }
  [[nodiscard]] bool stays(const Alloc& alloc) const {
    return alloc.wanted() && !vacated_.contains(alloc.id);
  }

  // `alloc` must outlive the draft.
  void add(Row row, const Alloc& alloc) { copy_of(row).add(alloc); }
  // Requires: it stays.
  void vacate(const Alloc& alloc);
  void restore(const Alloc& alloc);

  // Chooses ports and cores. Does not check capacity. The error is Nomad's name for what ran out.
  Result<model::Allotment> allot(Row row, const Demand& demand, Random& random) const;

 private:
  Site& copy_of(Row row);
  Status choose_ports(const Site& site, std::vector<model::Port>& ports, Random& random) const;
  [[nodiscard]] Result<std::vector<int>> choose_cores(const Site& site, int count) const;

  const Sites& sites_;
  std::vector<std::unique_ptr<Site>> copies_;
  std::set<Uuid> vacated_;
  Budgets budgets_;
};

}  // namespace drover::cluster
