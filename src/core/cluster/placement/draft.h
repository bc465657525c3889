#pragma once

#include <set>

#include "base/random.h"
#include "base/result.h"
#include "core/cluster/disruption/budgets.h"
#include "core/cluster/kernel/state.h"
#include "core/cluster/nodes/sites.h"
#include "core/resources/demand.h"

namespace drover::cluster {

using resources::Demand;

// The sites as a plan would leave them. It copies only those that it changes.
//
// The room of an allocation that is told to stop counts as open. exit-releases holds all the same:
// the node starts a newcomer only after the exits.
class Draft {
 public:
  Draft(const State& state, Instant now)
      : sites_(state.sites()), copies_(sites_.size()), budgets_(state, now) {}

  // The disruption budgets, as the plan so far leaves them.
  Budgets& budgets() { return budgets_; }

  [[nodiscard]] const Sites& base() const { return sites_; }
  const Site& operator[](Row row) const { return copies_[row] ? *copies_[row] : sites_[row]; }
  [[nodiscard]] bool stays(const Alloc& alloc) const {
    return alloc.wanted() && !vacated_.contains(alloc.id);
  }

  // `alloc` must outlive the draft.
  void add(Row row, const Alloc& alloc) { copy_of(row).add(alloc); }
  // Requires: stays(alloc).
  void vacate(const Alloc& alloc);
  void restore(const Alloc& alloc);

  // Chooses the items, and does not check the capacity. The error is Nomad's name for what ran out.
  Result<model::Allotment> allot(Row row, const Demand& demand, Random& random) const;

 private:
  Site& copy_of(Row row);

  const Sites& sites_;
  std::vector<std::unique_ptr<Site>> copies_;
  std::set<Uuid> vacated_;
  Budgets budgets_;
};

}  // namespace drover::cluster
