#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <functional>

#include "core/cluster/kernel/scan.h"
#include "core/cluster/kernel/table.h"

namespace drover::cluster {

// The only table that grows to millions of rows. Its trees are shallow and store their own keys,
// since reading a record at each level of a lookup would cost a cache miss.
class AllocTable final : public Table<Alloc> {
 public:
  Ref<Alloc> put(const Ref<Alloc>& alloc) override;
  Ref<Alloc> remove(const Ref<Alloc>& alloc) override;
  void append_to(std::vector<Record>& records) const override;

  [[nodiscard]] std::size_t size() const { return by_age_.size(); }
  [[nodiscard]] Ref<Alloc> find(Uuid id) const;
  [[nodiscard]] Refs<Alloc> of_job(Serial job) const;
  [[nodiscard]] Refs<Alloc> in_slot(const SlotKey& slot) const;
  [[nodiscard]] Refs<Alloc> on_node(Uuid node) const;
  void scan_by_id(Uuid from, const Visitor<Alloc>& visit, Direction direction) const;
  void scan_by_age(Serial from, const Visitor<Alloc>& visit, Direction direction) const;

 private:
  using GroupKey = std::pair<Serial, std::string>;
  using SlotEntry = std::tuple<int, Uuid, bool, Serial>;  // The rest of a SlotKey, then the age.

  // A hash table blocks its thread while it rehashes, so the index is split into small ones.
  static constexpr std::size_t kShards = 64;
  using Shard = boost::unordered_flat_map<Uuid, Ref<Alloc>, UuidHash>;

  static std::size_t shard_of(Uuid id) { return id.low % kShards; }
  static SlotEntry seat_of(const SlotKey& slot, Serial serial) {
    return {slot.index, slot.node, slot.is_spare, serial};
  }
  void unseat(const Alloc& alloc);

  std::array<Shard, kShards> by_id_;
  absl::btree_map<GroupKey, absl::btree_map<SlotEntry, Ref<Alloc>>> by_slot_;
  // These keys never change, so an update leaves these trees alone.
  absl::btree_set<Uuid> ids_;
  absl::btree_map<Serial, Uuid> by_age_;
  absl::btree_map<std::pair<Uuid, Serial>, Uuid> by_node_;
};

}  // namespace drover::cluster
