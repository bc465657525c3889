#pragma once

#include "core/cluster/kernel/state.h"
#include "core/cluster/placement/domains.h"

namespace drover::cluster {

// What plans are made on. A gang's share one, so that each sees what the others have taken.
struct PlanSpace {
  PlanSpace(const State& state, Instant now) : draft(state, now) {}

  Draft draft;
  std::optional<Placer> placer;
  // The replicated job and group that the placer is for. Their next job need not rank every node.
  std::pair<std::string, std::string> placer_serves;
  std::optional<Domains> domains;
};

}  // namespace drover::cluster
