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

// All that counts for a job whose rules name no meta and no attribute.
std::string breed_of(const NodeRecord& record) {
  const model::Node& node = record.node;
  std::string text = node.attributes.contains(model::kAllowsAnyVolume) ? "v" : "";
  for (const auto* part : {&node.datacenter, &node.region, &node.node_class, &node.node_pool})
    spell(*part, text);
  for (const std::string& driver : node.drivers) spell(driver, text);
  for (const model::Taint& taint : record.taints) {
    text += '!';
    spell(taint.text(), text);
    if (taint.evicts() && !record.down_since) spell(format_instant(taint.time_added), text);
  }
  for (const auto& [name, volume] : node.host_volumes) {
    text += volume.read_only ? 'r' : 'w';
    spell(name, text);
    spell(volume.path, text);
  }
  spell(node.conditions.ailing_drivers, text);
  return text;
}

// All that a rule can see of a node, unless it names something unique.
std::string kind_of(const NodeRecord& record) {
  std::string text = breed_of(record);
  spell(record.node.attributes, text);
  spell(record.node.meta, text);
  return text;
}

}  // namespace

std::size_t Numbering::join(std::string text) {
  Entry& entry = entries_.try_emplace(std::move(text), Entry{entries_.size()}).first->second;
  if (entry.members++ == 0 && !spare_.empty()) {
    entry.number = spare_.back();
    spare_.pop_back();
  }
  return entry.number;
}

void Numbering::leave(const std::string& text) {
  const auto entry = entries_.find(text);
  if (--entry->second.members > 0) return;
  spare_.push_back(entry->second.number);
  entries_.erase(entry);
}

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
  if (!is_new) leave_kind_and_breed(site);
  editions_.resize(rows_.size());
  if (is_new || site.node() != record->node) editions_[entry->second] = ++edition_;
  kill_limits_.insert(record->node.max_kill_timeout);
  site.record = record;
  site.serial = record->serial;
  site.kind = kinds_.join(kind_of(*record));
  site.breed = breeds_.join(breed_of(*record));
  site.open = record->takes_work();
  site.troubled = record->is_unhealthy() || record->is_draining() ||
                  std::ranges::any_of(record->taints, &model::Taint::evicts);
  site.max_kill_timeout = record->node.max_kill_timeout;
  site.usable = record->node.usable();
}

void Sites::erase(Uuid node) {
  const Row row = row_of(node);
  CHECK(rows_[row].tenants.empty());
  leave_kind_and_breed(rows_[row]);
  std::swap(rows_[row], rows_.back());
  row_of_[rows_[row].node().id] = row;
  row_of_.erase(node);
  rows_.pop_back();
  editions_[row] = ++edition_;
  editions_.pop_back();
}

void Sites::leave_kind_and_breed(const Site& site) {
  kinds_.leave(kind_of(*site.record));
  breeds_.leave(breed_of(*site.record));
  kill_limits_.erase(kill_limits_.find(site.max_kill_timeout));
}

}  // namespace drover::cluster
