#pragma once

// What a set's failure and success policies make of its children's outcomes.

#include "core/cluster/sets/members.h"

namespace drover::cluster {

struct Blame {
  Child* child;
  model::FailureAction action;
  std::string rule{};  // The name of the rule that matched; empty if none did.
};

// One for each failed child, by the first rule that matches it. They come in the order of those
// rules, and then of the failures.
std::vector<Blame> assign_blame(const model::JobSet& set, std::vector<Child>& children);
bool has_succeeded(const model::JobSet& set, const std::vector<Child>& children);

// brake: counts a restart, and says when it may come.
void charge_restart(Restarts& restarts, bool counts_towards_max, Instant began, Instant now);

}  // namespace drover::cluster
