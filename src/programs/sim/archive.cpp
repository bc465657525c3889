#include "programs/sim/archive.h"

namespace drover::sim {

using namespace cluster;

void Archive::apply(const Counters& counters, const Changes& changes) {
  index_ = counters.index;
  for (const auto& [serial, change] : changes) {
    records_.erase(serial);
    if (change.after) records_.emplace(serial, *change.after);
    if (const auto old = as<Alloc>(change.before)) allocs_.erase(old->id);
    if (const auto old = as<NodeRecord>(change.before)) nodes_.erase(old->node.id);
    if (const auto now = as<Alloc>(change.after)) allocs_[now->id] = now;
    if (const auto now = as<NodeRecord>(change.after)) nodes_[now->node.id] = now;
    if (const auto now = as<JobVersion>(change.after)) versions_[serial] = now;
  }
}

void Archive::replace(const State& state) {
  records_.clear();
  allocs_.clear();
  nodes_.clear();
  versions_.clear();
  Changes all;
  for (const Record& record : state.records()) all[serial_of(record)].after = record;
  apply(state.counters(), all);
}

const Alloc* Archive::alloc(Uuid id) const {
  const Ref<Alloc>* found = lookup(allocs_, id);
  return found == nullptr ? nullptr : found->get();
}

const NodeRecord* Archive::node(Uuid id) const {
  const Ref<NodeRecord>* found = lookup(nodes_, id);
  return found == nullptr ? nullptr : found->get();
}

Refs<JobVersion> Archive::versions_since(Serial version) const {
  Refs<JobVersion> found;
  const Serial job = versions_.at(version)->job;
  for (auto entry = versions_.find(version); entry != versions_.end(); ++entry) {
    if (entry->second->job == job) found.push_back(entry->second);
  }
  return found;
}

Serial Archive::version_with_id(Uuid id) const {
  for (const auto& [serial, version] : versions_) {
    if (version->id == id) return serial;
  }
  return 0;
}

}  // namespace drover::sim
