#pragma once
#include "core/cluster/nodes/sites.h"

namespace drover::cluster {

// What could end a job's wait for room. It serves only to skip passes that would fail again.
struct Want {
  model::Capacity least;    // The least free capacity that could help.
  std::vector<bool> kinds;  // The kinds of node on which free capacity could help.

  model::Capacity in_all{};  // What those nodes must have free between them, for a gang.

  [[nodiscard]] bool may_fit(const Site& site) const;
  [[nodiscard]] bool may_fit_in_all(const Sites& sites) const;
};

}  // namespace drover::cluster
