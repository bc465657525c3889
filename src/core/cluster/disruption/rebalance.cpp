#include "core/cluster/disruption/rebalance.h"

#include <algorithm>

namespace drover::cluster {

std::map<Uuid, Uuid> choose_moves(const PlanInput& input, Random& random) {
  constexpr std::size_t kMostMoves = 10'000;  // contained: they are all stored in one step.
  std::map<Uuid, Uuid> moves;
  Draft draft(input.state, input.now);
  Refs<Alloc> allocs = input.state.allocs_of(input.job);
  std::ranges::reverse(allocs);
  const Refs<Alloc> candidates = allocs;
  for (const model::Group& group : input.spec.task_groups) {
    // keeps-data: a sticky disk that does not migrate would be lost, and a rebalance is optional.
    if (group.ephemeral_disk.sticky && !group.ephemeral_disk.migrate) continue;
    Placer placer({draft, random, input.config, input.spec, group, input.job, input.now, true},
                  allocs);
    for (const Ref<Alloc>& alloc : candidates) {
      const Site& home = draft.base().of(alloc->node);
      if (alloc->slot.group != group.name || !alloc->wanted() || alloc->slot.is_spare ||
          alloc->yields != model::Yield::kNone || !home.open || !home.connected)
        continue;
      std::optional<Placer::Pick> pick =
          placer.pick({.replaced = alloc.get(), .may_preempt = false});
      if (!pick) continue;
      const Uuid node = draft[pick->row].node().id;
      if (node != alloc->node) moves[alloc->id] = node;
      if (moves.size() == kMostMoves) return moves;
      allocs.push_back(std::make_shared<const Alloc>(
          Alloc{.slot = alloc->slot, .node = node, .allotment = std::move(pick->allotment)}));
      placer.add(*allocs.back());
    }
  }
  return moves;
}

}  // namespace drover::cluster
