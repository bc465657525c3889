#include "core/cluster/catalog/subscriptions.h"

#include <utility>

namespace drover::cluster {

void Subscriptions::count(Uuid node, const Queries& queries, int sign) {
  for (const model::Query& query : queries) {
    std::map<Uuid, int>& nodes = readers_[query];
    nodes[node] += sign;
    if (nodes[node] > 0) continue;
    nodes.erase(node);
    if (nodes.empty()) readers_.erase(query);
    if (std::set<Uuid>* owed = lookup(owed_, query)) owed->erase(node);
  }
}

void Subscriptions::set(Uuid node, Uuid alloc, Queries queries, bool lacks_answers) {
  if (queries.empty() && !by_node_.contains(node)) return;
  std::map<Uuid, Queries>& allocs = by_node_[node];
  const Queries before = std::exchange(allocs[alloc], {});
  count(node, queries, 1);
  count(node, before, -1);
  for (const model::Query& query : queries) {
    if (lacks_answers || !before.contains(query)) owed_[query].insert(node);
  }
  if (queries.empty()) {
    allocs.erase(alloc);
  } else {
    allocs[alloc] = std::move(queries);
  }
  if (allocs.empty()) by_node_.erase(node);
}

void Subscriptions::forget(Uuid node) {
  if (const auto gone = by_node_.extract(node)) {
    for (const auto& [alloc, queries] : gone.mapped()) count(node, queries, -1);
  }
}

void Subscriptions::note_change(const model::Query& query) {
  for (auto entry = readers_.lower_bound(query); entry != readers_.end(); ++entry) {
    const auto& [known, nodes] = *entry;
    if (known.kind != query.kind || known.namespace_ != query.namespace_ ||
        known.name != query.name)
      return;
    for (const auto& [node, readers] : nodes) owed_[known].insert(node);
  }
}

void Subscriptions::note_changes(model::Query::Kind kind,
                                 const std::function<bool(const model::Query&)>& has_changed) {
  for (auto entry = readers_.lower_bound({kind, ""});
       entry != readers_.end() && entry->first.kind == kind; ++entry) {
    if (!has_changed(entry->first)) continue;
    for (const auto& [node, readers] : entry->second) owed_[entry->first].insert(node);
  }
}

std::map<model::Query, std::set<Uuid>> Subscriptions::take_owed() {
  return std::exchange(owed_, {});
}

}  // namespace drover::cluster
