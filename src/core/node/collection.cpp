// Deletes ended allocations from the node.

#include <algorithm>

#include "base/check.h"
#include "core/node/runner.h"

namespace drover::node {

void Runner::note_recorded(Uuid id) {
  const Alloc* alloc = find(id);
  if (alloc == nullptr || !alloc->outcome || std::ranges::count(collectable_, id) > 0) return;
  wanted_disks_.erase(id);
  if (job_of(*alloc).job_set) {
    kept_[alloc->serial] = id;
    return;
  }
  collectable_.insert(std::ranges::upper_bound(collectable_, alloc->serial, {},
                                               [&](Uuid each) { return find(each)->serial; }),
                      id);
}

void Runner::keep_disk(Uuid id) {
  const Alloc* alloc = find(id);
  if (alloc == nullptr || !alloc->outcome) return;
  std::erase(collectable_, id);
  kept_.erase(alloc->serial);
  wanted_disks_.insert(id);
}

// Whether an allocation here has yet to take over its disk.
bool Runner::has_heir(Uuid id) const {
  if (!group_of(*find(id)).ephemeral_disk.is_handed_on()) return false;
  return std::ranges::any_of(unended_, [&](const auto& entry) {
    const Alloc& heir = *find(entry.second);
    return std::ranges::count(heir.assignment.donors, id, &model::Donor::alloc) > 0 &&
           std::ranges::none_of(
               heir.tasks, [](const Task& task) { return task.status.started_at.has_value(); });
  });
}

std::size_t Runner::collect(std::size_t most) {
  std::size_t count = 0;
  for (std::size_t next = 0; next < collectable_.size() && count < most;) {
    if (has_heir(collectable_[next])) {
      ++next;
    } else {
      remove(collectable_[next]);
      ++count;
    }
  }
  return count;
}

std::size_t Runner::collect_excess() {
  const std::size_t counted = allocs_.size() - kept_.size() - wanted_disks_.size();
  return collect(counted - std::min(counted, config_.allocs_kept));
}

bool Runner::free_disk(Now now) {
  if (collect(1) > 0) return true;
  const auto oldest = std::ranges::find_if(kept_, [&](const auto& entry) {
    return !find(entry.second)->has_lost_files && !has_heir(entry.second);
  });
  if (oldest == kept_.end()) return false;
  step(oldest->second, now, [](Lifecycle& life) { life.lose_files(); });
  return true;
}

Status Runner::collect_one(Uuid id) {
  if (const Alloc* alloc = find(id); alloc != nullptr && job_of(*alloc).job_set)
    return invalid("allocation {} is not eligible for GC: it is kept as long as its job set {}",
                   id.short_text(), quote(job_of(*alloc).job_set->name));
  if (std::ranges::count(collectable_, id) == 0 && !wanted_disks_.contains(id))
    return invalid("allocation {} is not eligible for GC: no server has stored its end",
                   id.short_text());
  if (has_heir(id))
    return invalid("allocation {} is not eligible for GC: its successor has yet to take its disk",
                   id.short_text());
  remove(id);
  return {};
}

void Runner::remove(Uuid id) {
  const auto entry = allocs_.extract(id);
  CHECK(entry && entry.mapped().outcome);
  release_spec(entry.mapped().assignment.spec);
  std::erase(collectable_, id);
  kept_.erase(entry.mapped().serial);
  wanted_disks_.erase(id);
  changed_.erase(id);
  monitors_.erase(id);
  output_.changes[entry.mapped().serial] = std::nullopt;
  output_.effects.emplace_back(
      TearDown{id, entry.mapped().setup.to_undo(StageTraits::Undoing::kAtDeletion)});
}

}  // namespace drover::node
