#pragma once

#include "core/cluster/jobs/records.h"
#include "core/cluster/kernel/table.h"

namespace drover::cluster {

inline Links links_of(const Alloc& alloc) {
  return {Topic::kAllocs, alloc.slot.job, {reference_to<JobVersion>(alloc.version)}, alloc.node};
}

// Allocations, by id, by slot and by node.
class AllocTables {
 public:
  [[nodiscard]] Ref<Alloc> alloc(Uuid id) const;
  [[nodiscard]] Refs<Alloc> allocs_of(Serial job) const;           // By slot, then oldest first.
  [[nodiscard]] Refs<Alloc> allocs_in(const SlotKey& slot) const;  // Oldest first.
  [[nodiscard]] Refs<Alloc> allocs_on(Uuid node) const;            // Oldest first.

 protected:
  AllocTables();
  [[nodiscard]] Table<Alloc>& table(Of<Alloc>) const;
  void scan_ids(Uuid from, const Visitor<Alloc>& visit, Direction direction) const;
  void scan_ages(Serial from, const Visitor<Alloc>& visit, Direction direction) const;

 private:
  struct Rows;
  Opaque<Rows> rows_;
};

}  // namespace drover::cluster
