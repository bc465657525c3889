#pragma once

#include "core/cluster/kernel/table.h"
#include "core/cluster/sets/records.h"

namespace drover::cluster {

// Job sets.
class SetTables {
 public:
  // Lookups by serial or id also find deleted sets.
  [[nodiscard]] Ref<SetRecord> set(Serial serial) const;
  [[nodiscard]] Ref<SetRecord> set(Uuid id) const;
  [[nodiscard]] Ref<SetRecord> set(const model::JobKey& key) const;
  [[nodiscard]] Refs<SetRecord> sets_named(const model::JobKey& key) const;  // Oldest first.
  [[nodiscard]] Refs<SetRecord> sets() const;                                // By name.
  // The node meta keys by which some set that goes on asks for exclusive placement.
  [[nodiscard]] const Counts& exclusive_keys() const;
  [[nodiscard]] bool has_sets() const;

 protected:
  SetTables();
  [[nodiscard]] Table<SetRecord>& table(Of<SetRecord>) const;
  void index(const Ref<SetRecord>& before, const Ref<SetRecord>& after, Topics&);
  [[nodiscard]] Status compare(const SetTables& rebuilt) const;

 private:
  struct Rows;
  Opaque<Rows> rows_;
};

}  // namespace drover::cluster
