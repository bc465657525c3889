// Deletes ended allocations from the node.

#include <algorithm>

#include "node/runner.h"

namespace drover::node {

void Runner::note_recorded(Uuid id) {
  const Alloc* alloc = find(id);
  if (alloc == nullptr || !alloc->outcome || std::ranges::count(collectable_, id) > 0) return;
  collectable_.insert(std::ranges::upper_bound(collectable_, alloc->serial, {},
                                               [&](Uuid each) { return find(each)->serial; }),
                      id);
}

std::size_t Runner::collect(std::size_t most) {
  const std::size_t count = std::min(most, collectable_.size());
  for (std::size_t i = 0; i < count; ++i) remove(collectable_.front());
  return count;
}

std::size_t Runner::collect_excess() {
  return collect(allocs_.size() - std::min(allocs_.size(), config_.allocs_kept));
}

Status Runner::collect_one(Uuid id) {
  if (std::ranges::count(collectable_, id) == 0)
    return invalid("allocation {} is not eligible for GC: no server has stored its end",
                   id.short_text());
  remove(id);
  return {};
}

void Runner::remove(Uuid id) {
  const auto entry = allocs_.extract(id);
  release_spec(entry.mapped().assignment.spec);
  std::erase(collectable_, id);
  changed_.erase(id);
  output_.changes[entry.mapped().serial] = std::nullopt;
  output_.effects.emplace_back(DeleteFiles{id});
}

}  // namespace drover::node
