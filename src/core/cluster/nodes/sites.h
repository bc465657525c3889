#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <set>

#include "core/cluster/nodes/records.h"
#include "core/cluster/placement/property_values.h"
#include "core/cluster/placement/rule_results.h"
#include "core/resources/feasibility_class.h"

namespace drover::cluster {

// A node as placement sees it.
struct Site {
  Ref<NodeRecord> record;
  Serial serial = 0;
  std::size_t kind = 0;  // Shared by nodes that differ only in what is unique to each.
  std::size_t feasibility_class = 0;
  bool open = false;      // The node accepts new work.
  bool troubled = false;  // The node's allocations may have to leave.
  bool connected = false;
  Duration max_kill_timeout{};
  model::Capacity usable;
  model::Capacity held;           // The resources of all allocations that have not ended.
  model::Capacity wanted;         // The resources of the allocations that will stay.
  std::map<int, int> priorities;  // The number of staying allocations at each priority.
  // An upper bound on any one allocation's resources. It may be higher than needed.
  model::Capacity largest;
  std::vector<const Alloc*> tenants;  // The allocations that have not ended, in no order.

  [[nodiscard]] const model::Node& node() const { return record->node; }
  void add(const Alloc& alloc);
  void remove(const Alloc& alloc);
};

using Row = std::size_t;

// Gives a small number to each value that is in use.
template <class T>
class Numbering {
 public:
  std::size_t join(T value) {
    const auto [entry, is_new] = entries_.try_emplace(std::move(value));
    if (is_new) {
      if (spare_.empty()) {
        spare_.push_back(by_number_.size());
        by_number_.emplace_back();
      }
      entry->second.number = spare_.back();
      spare_.pop_back();
      by_number_[entry->second.number] = entry;
    }
    ++entry->second.members;
    return entry->second.number;
  }
  void leave(std::size_t number) {
    if (--by_number_[number]->second.members > 0) return;
    entries_.erase(by_number_[number]);
    spare_.push_back(number);
  }
  const T& operator[](std::size_t number) const { return by_number_[number]->first; }
  [[nodiscard]] std::size_t limit() const { return by_number_.size(); }

 private:
  struct Entry {
    std::size_t number = 0;
    int members = 0;
  };

  std::map<T, Entry> entries_;
  std::vector<typename std::map<T, Entry>::iterator> by_number_;
  std::vector<std::size_t> spare_;
};

// Every node's site in one dense array. Rows, kinds and classes are reused, so no decision may
// depend on their order.
class Sites {
 public:
  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  [[nodiscard]] std::size_t kind_limit() const { return kinds_.limit(); }
  [[nodiscard]] std::size_t class_limit() const { return classes_.limit(); }
  [[nodiscard]] const resources::FeasibilityClass& class_at(Row row) const {
    return classes_[rows_[row].feasibility_class];
  }
  const Site& operator[](Row row) const { return rows_[row]; }
  [[nodiscard]] std::optional<Row> find(Uuid node) const;
  [[nodiscard]] Row row_of(Uuid node) const { return row_of_.at(node); }
  [[nodiscard]] const Site& of(Uuid node) const { return rows_[row_of(node)]; }
  Site& at(Uuid node) { return rows_[row_of(node)]; }

  // A counter that rises whenever a row gets another node, or a node's description changes.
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
  void leave_kind_and_class(const Site& site);

  std::vector<Site> rows_;
  boost::unordered_flat_map<Uuid, Row, UuidHash> row_of_;
  Numbering<resources::FeasibilityClass> classes_;
  Numbering<std::pair<std::size_t, std::string>> kinds_;  // A class, with meta and attributes.

  std::multiset<Duration> kill_limits_;
  std::uint64_t edition_ = 0;
  std::vector<std::uint64_t> editions_;
  mutable RuleResults rule_results_;
  mutable PropertyValues property_values_;
};

}  // namespace drover::cluster
