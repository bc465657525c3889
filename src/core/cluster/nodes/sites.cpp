#include "core/cluster/nodes/sites.h"

#include <algorithm>

#include "base/check.h"

namespace drover::cluster {
namespace {

void spell(const std::string& part, std::string& text) {
  text += std::to_string(part.size()) + ':' + part;
}

void spell(const StringMap& properties, std::string& text) {
  text += ';';
  for (const auto& [key, value] : properties) {
    if (key.starts_with("unique.")) continue;
    spell(key, text);
    spell(value, text);
  }
}

resources::FeasibilityClass class_of(const NodeRecord& record) {
  std::vector<model::Taint> taints = record.taints;
  // A taint's time matters only if the taint evicts and the node is not down.
  for (model::Taint& taint : taints) {
    if (!taint.evicts() || record.down_since) taint.time_added = {};
  }
  return resources::feasibility_class_of(record.node, std::move(taints));
}

// The other properties that a rule can read from a node, except those unique to the node.
std::string properties_of(const model::Node& node) {
  std::string text;
  spell(node.region, text);
  spell(node.attributes, text);
  spell(node.meta, text);
  return text;
}

}  // namespace

void Site::add(const Alloc& alloc) {
  const model::Capacity& own = alloc.allotment.capacity;
  if (tenants.empty()) largest = {};
  largest = {std::max(largest.cpu, own.cpu), std::max(largest.memory_mb, own.memory_mb),
             std::max(largest.disk_mb, own.disk_mb)};
  tenants.push_back(&alloc);
  held = held + alloc.allotment.capacity;
  if (!alloc.wanted()) return;
  wanted = wanted + alloc.allotment.capacity;
  ++priorities[alloc.priority];
}

void Site::remove(const Alloc& alloc) {
  const auto found = std::ranges::find(tenants.rbegin(), tenants.rend(), &alloc);
  CHECK(found != tenants.rend());
  *found = tenants.back();
  tenants.pop_back();
  held = held - alloc.allotment.capacity;
  if (!alloc.wanted()) return;
  wanted = wanted - alloc.allotment.capacity;
  if (--priorities[alloc.priority] == 0) priorities.erase(alloc.priority);
}

std::optional<Row> Sites::find(Uuid node) const {
  const Row* row = lookup(row_of_, node);
  return row == nullptr ? std::nullopt : std::optional(*row);
}

void Sites::put(const Ref<NodeRecord>& record) {
  const auto [entry, is_new] = row_of_.try_emplace(record->node.id, rows_.size());
  Site& site = is_new ? rows_.emplace_back() : rows_[entry->second];
  if (!is_new) leave_kind_and_class(site);
  editions_.resize(rows_.size());
  if (is_new || site.node() != record->node) editions_[entry->second] = ++edition_;
  kill_limits_.insert(record->node.max_kill_timeout);
  site.record = record;
  site.serial = record->serial;
  site.feasibility_class = classes_.join(class_of(*record));
  site.kind = kinds_.join({site.feasibility_class, properties_of(record->node)});
  site.open = record->takes_work();
  site.troubled = record->is_unhealthy() || record->is_draining() ||
                  std::ranges::any_of(record->taints, &model::Taint::evicts);
  site.max_kill_timeout = record->node.max_kill_timeout;
  site.usable = record->node.usable();
}

void Sites::erase(Uuid node) {
  const Row row = row_of(node);
  CHECK(rows_[row].tenants.empty());
  leave_kind_and_class(rows_[row]);
  std::swap(rows_[row], rows_.back());
  row_of_[rows_[row].node().id] = row;
  row_of_.erase(node);
  rows_.pop_back();
  editions_[row] = ++edition_;
  editions_.pop_back();
}

void Sites::leave_kind_and_class(const Site& site) {
  kinds_.leave(site.kind);
  classes_.leave(site.feasibility_class);
  kill_limits_.erase(kill_limits_.find(site.max_kill_timeout));
}

}  // namespace drover::cluster
