#pragma once

#include "core/cluster/kernel/table.h"
#include "core/cluster/restores/records.h"

namespace drover::cluster {

// The last restore, and the work that nodes report during its hold.
class RestoreTables {
 public:
  [[nodiscard]] Ref<Restoration> restoration() const;
  [[nodiscard]] Ref<ReportedAlloc> reported_alloc(Uuid id) const;
  [[nodiscard]] Refs<ReportedAlloc> reported_allocs(std::optional<Uuid> node = {}) const;
  // silence: nothing is decided during a hold, since a restored state may lack work that runs.
  [[nodiscard]] bool is_held() const;

 protected:
  RestoreTables();
  [[nodiscard]] Table<Restoration>& table(Of<Restoration>) const;
  [[nodiscard]] Table<ReportedAlloc>& table(Of<ReportedAlloc>) const;

 private:
  struct Rows;
  Opaque<Rows> rows_;
};

}  // namespace drover::cluster
