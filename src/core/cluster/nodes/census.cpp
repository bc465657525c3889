#include "core/cluster/nodes/census.h"

namespace drover::cluster {

NodeCensus take_census(const Sites& sites) {
  NodeCensus census;
  for (Row row = 0; row < sites.size(); ++row) {
    const NodeRecord& record = *sites[row].record;
    if (record.purged) continue;
    if (record.down_since) {
      ++census.down;
      continue;
    }
    if (record.is_unhealthy()) {
      ++census.unfit;
    } else if (record.is_draining()) {
      ++census.draining;
    } else {
      ++(record.eligible ? census.ready : census.ineligible);
    }
    census.usable = census.usable + sites[row].usable;
    census.held = census.held + sites[row].held;
  }
  return census;
}

}  // namespace drover::cluster
