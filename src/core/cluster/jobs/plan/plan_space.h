#pragma once

#include "core/cluster/kernel/state.h"
#include "core/cluster/placement/domains.h"

namespace drover::cluster {

// The working state that plans are made on. A gang's plans share one, so that each sees the room
// that the others have taken.
struct PlanSpace {
  PlanSpace(const State& state, Instant now) : draft(state, now) {}

  Draft draft;
  std::optional<Placer> placer;
  // The replicated job and group that `placer` was made for. The next child with the same pair
  // reuses it, and need not rank every node again.
  std::pair<std::string, std::string> placer_serves;
  std::optional<Domains> domains;
};

}  // namespace drover::cluster
