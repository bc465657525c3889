#pragma once

#include "core/cluster/placement/draft.h"

namespace drover::cluster {

constexpr int kPriorityGap = 10;  // A victim's priority is at least this much lower.

using Victims = std::vector<const Alloc*>;

// The allocations to stop so that `demand` fits at this site: those within their budgets first,
// then the lowest priorities, among equals the closest fit, and none that proves unnecessary. Empty
// if no choice would do.
Victims choose_victims(Draft& draft, Row row, const Demand& demand, Serial job, int priority);
// The victims that their budgets would not allow, if all were stopped in order.
Victims over_budget(Draft& draft, const Victims& victims);

}  // namespace drover::cluster
