// How an allocation may change.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

inline bool has_just_ended(const Alloc* before, const Alloc* after) {
  return before != nullptr && after != nullptr && !before->ended() && after->ended();
}

// Aborts at a change that no rule may make.
void check_alloc_transitions(Cluster& cluster);

}  // namespace drover::cluster
