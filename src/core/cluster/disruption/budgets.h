#pragma once

#include "core/cluster/disruption/health.h"
#include "core/cluster/kernel/state.h"

namespace drover::cluster {

// budget: the only place that checks disruption budgets. It counts the state plus what the current
// plan has already stopped, and a plan is applied in the step that makes it. So two disruptions
// cannot both use the same slack.
class Budgets {
 public:
  struct Ledger {
    const model::Group* group = nullptr;
    int needed = 0;
    int healthy = 0;           // The number of healthy slots.
    std::vector<int> by_slot;  // The number of healthy allocations in each slot.
  };

  Budgets(const State& state, Instant now) : state_(state), now_(now) {}

  // Null if the allocation's group has no budget.
  const Ledger* of(const Alloc& alloc) { return ledger_for(alloc); }
  // Whether the budget allows the allocation to be stopped now.
  bool allows(const Alloc& alloc);
  // Takes a wanted allocation out (`sign` -1), or puts it back (1). A canary counts for nothing.
  void count(const Alloc& alloc, int sign);

 private:
  Ledger* ledger_for(const Alloc& alloc);
  [[nodiscard]] bool is_healthy(const Alloc& alloc, const Ledger& ledger) const;
  void count(const Alloc& alloc, int sign, Ledger& ledger) const;

  const State& state_;
  Instant now_;
  std::map<Serial, std::map<std::string, Ledger>> ledgers_;  // By job and group.
};

}  // namespace drover::cluster
