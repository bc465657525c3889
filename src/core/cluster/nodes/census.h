#pragma once

#include "core/cluster/nodes/sites.h"

namespace drover::cluster {

// How the nodes stand. Each is counted once, as the first of these that it is.
struct NodeCensus {
  int down = 0;
  int unfit = 0;
  int draining = 0;
  int ineligible = 0;
  int ready = 0;
  model::Capacity usable;  // These two are of the nodes that are not down.
  model::Capacity held;
};

NodeCensus take_census(const Sites& sites);

}  // namespace drover::cluster
