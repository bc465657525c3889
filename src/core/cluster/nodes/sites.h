#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <set>

#include "core/cluster/nodes/records.h"
#include "core/cluster/placement/property_values.h"
#include "core/cluster/placement/rule_results.h"

namespace drover::cluster {

// A node as placement sees it.
struct Site {
  Ref<NodeRecord> record;
  Serial serial = 0;
  std::size_t kind = 0;   // Shared by nodes that differ only in what is unique to each.
  std::size_t breed = 0;  // Shared by kinds that differ only in their meta and attributes.
  bool open = false;      // It takes work.
  bool troubled = false;  // Its work may have to leave.
  bool connected = false;
  Duration max_kill_timeout{};
  model::Capacity usable;
  model::Capacity held;               // By all that have not ended.
  model::Capacity wanted;             // By those that will stay.
  std::map<int, int> priorities;      // How many of those have each.
  model::Capacity largest;            // No tenant has more, though none may still have as much.
  std::vector<const Alloc*> tenants;  // Those that have not ended, in no order.

  [[nodiscard]] const model::Node& node() const { return record->node; }
  void add(const Alloc& alloc);
  void remove(const Alloc& alloc);
};

using Row = std::size_t;

// Gives a small number to each text that is in use.
class Numbering {
 public:
  std::size_t join(std::string text);
  void leave(const std::string& text);
  [[nodiscard]] std::size_t limit() const { return entries_.size() + spare_.size(); }

 private:
  struct Entry {
    std::size_t number = 0;
    int members = 0;
  };

  std::map<std::string, Entry> entries_;
  std::vector<std::size_t> spare_;
};

// Every node's site in one dense array. Rows, kinds and breeds are reused, so no decision may
// depend on their order.
class Sites {
 public:
  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  [[nodiscard]] std::size_t kind_limit() const { return kinds_.limit(); }
  [[nodiscard]] std::size_t breed_limit() const { return breeds_.limit(); }
  const Site& operator[](Row row) const { return rows_[row]; }
  [[nodiscard]] std::optional<Row> find(Uuid node) const;
  [[nodiscard]] Row row_of(Uuid node) const { return row_of_.at(node); }
  [[nodiscard]] const Site& of(Uuid node) const { return rows_[row_of(node)]; }
  Site& at(Uuid node) { return rows_[row_of(node)]; }

  // A count that rises whenever the node of some row is another, or describes itself anew.
  [[nodiscard]] std::uint64_t edition() const { return edition_; }
  [[nodiscard]] std::uint64_t edition_at(Row row) const { return editions_[row]; }
  [[nodiscard]] RuleResults& rule_results() const { return rule_results_; }
  [[nodiscard]] PropertyValues& property_values() const { return property_values_; }
  // The least `max_kill_timeout` of any node.
  [[nodiscard]] Duration least_kill_limit() const {
    return kill_limits_.empty() ? Duration::max() : *kill_limits_.begin();
  }

  void put(const Ref<NodeRecord>& record);
  void erase(Uuid node);

 private:
  void leave_kind_and_breed(const Site& site);

  std::vector<Site> rows_;
  boost::unordered_flat_map<Uuid, Row, UuidHash> row_of_;
  Numbering kinds_;
  Numbering breeds_;
  std::multiset<Duration> kill_limits_;
  std::uint64_t edition_ = 0;
  std::vector<std::uint64_t> editions_;
  mutable RuleResults rule_results_;
  mutable PropertyValues property_values_;
};

}  // namespace drover::cluster
