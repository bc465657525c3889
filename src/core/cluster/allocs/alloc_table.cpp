#include "core/cluster/allocs/alloc_table.h"

#include <utility>

#include "base/check.h"

namespace drover::cluster {

Ref<Alloc> AllocTable::put(const Ref<Alloc>& alloc) {
  Ref<Alloc> old = std::exchange(by_id_.at(shard_of(alloc->id))[alloc->id], alloc);
  if (old == nullptr) {
    ids_.insert(alloc->id);
    by_age_.try_emplace(by_age_.end(), alloc->serial, alloc->id);
    by_node_[{alloc->node, alloc->serial}] = alloc->id;
  } else {
    CHECK(old->serial == alloc->serial && old->node == alloc->node);
    if (old->slot != alloc->slot) unseat(*old);
  }
  by_slot_[{alloc->slot.job, alloc->slot.group}][seat_of(alloc->slot, alloc->serial)] = alloc;
  return old;
}

Ref<Alloc> AllocTable::remove(const Ref<Alloc>& alloc) {
  Shard& shard = by_id_.at(shard_of(alloc->id));
  const auto entry = shard.find(alloc->id);
  if (entry == shard.end()) return nullptr;
  Ref<Alloc> old = std::move(entry->second);
  shard.erase(entry);
  ids_.erase(old->id);
  by_age_.erase(old->serial);
  by_node_.erase({old->node, old->serial});
  unseat(*old);
  return old;
}

void AllocTable::unseat(const Alloc& alloc) {
  const auto group = by_slot_.find({alloc.slot.job, alloc.slot.group});
  group->second.erase(seat_of(alloc.slot, alloc.serial));
  if (group->second.empty()) by_slot_.erase(group);
}

Ref<Alloc> AllocTable::find(Uuid id) const {
  const Shard& shard = by_id_.at(shard_of(id));
  const auto entry = shard.find(id);
  return entry == shard.end() ? nullptr : entry->second;
}

Refs<Alloc> AllocTable::of_job(Serial job) const {
  Refs<Alloc> allocs;
  scan(by_slot_, GroupKey{job, ""}, [&](const auto& group) {
    if (group.first.first != job) return false;
    // Copying a Ref stalls on a cache miss for its reference count, so all are prefetched first.
    for (const auto& [seat, alloc] : group.second) __builtin_prefetch(alloc.get());
    for (const auto& [seat, alloc] : group.second) allocs.push_back(alloc);
    return true;
  });
  return allocs;
}

Refs<Alloc> AllocTable::in_slot(const SlotKey& slot) const {
  Refs<Alloc> allocs;
  const auto group = by_slot_.find({slot.job, slot.group});
  if (group == by_slot_.end()) return allocs;
  scan(group->second, seat_of(slot, 0), [&](const auto& entry) {
    const bool is_in_it = entry.first == seat_of(slot, std::get<Serial>(entry.first));
    if (is_in_it) allocs.push_back(entry.second);
    return is_in_it;
  });
  return allocs;
}

Refs<Alloc> AllocTable::on_node(Uuid node) const {
  Refs<Alloc> allocs;
  scan(by_node_, std::pair(node, Serial{0}), [&](const auto& entry) {
    if (entry.first.first == node) allocs.push_back(find(entry.second));
    return entry.first.first == node;
  });
  return allocs;
}

void AllocTable::scan_by_id(Uuid from, const Visitor<Alloc>& visit, Direction direction) const {
  scan(ids_, from, [&](Uuid id) { return visit(find(id)); }, direction);
}

void AllocTable::scan_by_age(Serial from, const Visitor<Alloc>& visit, Direction direction) const {
  scan(by_age_, from, [&](const auto& entry) { return visit(find(entry.second)); }, direction);
}

// Iterates by slot, which needs no lookups.
void AllocTable::append_to(std::vector<Record>& records) const {
  records.reserve(records.size() + size());
  for (const auto& [group, seats] : by_slot_) {
    for (const auto& [seat, alloc] : seats) records.emplace_back(alloc);
  }
}

}  // namespace drover::cluster
