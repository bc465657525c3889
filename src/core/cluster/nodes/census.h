#pragma once

#include "core/cluster/nodes/sites.h"

namespace drover::cluster {

// Node counts by state. Each node is counted once, under the first state here that applies.
struct NodeCensus {
  int down = 0;
  int unfit = 0;
  int draining = 0;
  int ineligible = 0;
  int ready = 0;
  model::Capacity usable;  // `usable` and `held` are summed over the nodes that are not down.
  model::Capacity held;
};

NodeCensus take_census(const Sites& sites);

}  // namespace drover::cluster
