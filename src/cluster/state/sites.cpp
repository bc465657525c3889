#include "cluster/state/sites.h"

#include <algorithm>

#include "base/check.h"

namespace drover::cluster {
namespace {

// All that a rule can see of a node, unless it names something unique.
std::string likeness(const NodeRecord& record) {
  const model::Node& node = record.node;
  std::string text;
  const auto add = [&](const std::string& part) {
    text += std::to_string(part.size()) + ':' + part;
  };
  for (const auto* part : {&node.datacenter, &node.region, &node.node_class, &node.node_pool})
    add(*part);
  std::ranges::for_each(node.drivers, add);
  for (const model::Taint& taint : record.taints) {
    text += '!';
    add(taint.text());
    if (taint.evicts() && !record.down_since) add(format_instant(taint.time_added));
  }
  for (const auto& [name, volume] : node.host_volumes) {
    text += volume.read_only ? 'r' : 'w';
    add(name);
    add(volume.path);
  }
  for (const StringMap* properties :
       {&node.attributes, &node.meta, &node.conditions.ailing_drivers}) {
    text += ';';
    for (const auto& [key, value] : *properties) {
      if (key.starts_with("unique.")) continue;
      add(key);
      add(value);
    }
  }
  return text;
}

}  // namespace

void Site::add(const Alloc& alloc) {
  tenants.push_back(&alloc);
  held = held + alloc.allotment.capacity;
  if (alloc.wanted()) wanted = wanted + alloc.allotment.capacity;
}

void Site::remove(const Alloc& alloc) {
  const auto found = std::ranges::find(tenants.rbegin(), tenants.rend(), &alloc);
  CHECK(found != tenants.rend());
  *found = tenants.back();
  tenants.pop_back();
  held = held - alloc.allotment.capacity;
  if (alloc.wanted()) wanted = wanted - alloc.allotment.capacity;
}

std::optional<Row> Sites::find(Uuid node) const {
  const Row* row = lookup(row_of_, node);
  return row == nullptr ? std::nullopt : std::optional(*row);
}

void Sites::put(const Ref<NodeRecord>& record) {
  const auto [entry, is_new] = row_of_.try_emplace(record->node.id, rows_.size());
  Site& site = is_new ? rows_.emplace_back() : rows_[entry->second];
  if (!is_new) leave_kind(site);
  Kind& kind = kinds_.try_emplace(likeness(*record), Kind{kinds_.size()}).first->second;
  if (kind.members++ == 0 && !spare_kinds_.empty()) {
    kind.number = spare_kinds_.back();
    spare_kinds_.pop_back();
  }
  site.record = record;
  site.serial = record->serial;
  site.kind = kind.number;
  site.open = record->takes_work();
  site.troubled = record->is_unhealthy() || record->is_draining() ||
                  std::ranges::any_of(record->taints, &model::Taint::evicts);
  site.max_kill_timeout = record->node.max_kill_timeout;
  site.usable = record->node.usable();
}

void Sites::erase(Uuid node) {
  const Row row = row_of(node);
  CHECK(rows_[row].tenants.empty());
  leave_kind(rows_[row]);
  std::swap(rows_[row], rows_.back());
  row_of_[rows_[row].node().id] = row;
  row_of_.erase(node);
  rows_.pop_back();
}

void Sites::leave_kind(const Site& site) {
  const auto kind = kinds_.find(likeness(*site.record));
  if (--kind->second.members > 0) return;
  spare_kinds_.push_back(site.kind);
  kinds_.erase(kind);
}

}  // namespace drover::cluster
