#include "core/cluster/restores/tables.h"

#include "core/cluster/kernel/indexed.h"

namespace drover::cluster {

struct RestoreTables::Rows {
  Indexed<Restoration, By<&Restoration::serial>> restorations;
  Indexed<ReportedAlloc, By<&ReportedAlloc::id>, ByAll<&ReportedAlloc::node, &ReportedAlloc::id>>
      reported_allocs;
};

RestoreTables::RestoreTables() : rows_(make_opaque<Rows>()) {}

Table<Restoration>& RestoreTables::table(Of<Restoration>) const { return rows_->restorations; }
Table<ReportedAlloc>& RestoreTables::table(Of<ReportedAlloc>) const {
  return rows_->reported_allocs;
}

bool RestoreTables::is_held() const {
  return !rows_->restorations.empty() &&
         (*rows_->restorations.begin())->status == RestoreStatus::kHeld;
}

Ref<Restoration> RestoreTables::restoration() const {
  return rows_->restorations.empty() ? nullptr : *rows_->restorations.begin();
}

Ref<ReportedAlloc> RestoreTables::reported_alloc(Uuid id) const {
  return find_in(rows_->reported_allocs, id);
}

Refs<ReportedAlloc> RestoreTables::reported_allocs(std::optional<Uuid> node) const {
  const auto& rows = rows_->reported_allocs;
  return node ? with_prefix(rows.get<1>(), *node) : Refs<ReportedAlloc>(rows.begin(), rows.end());
}

}  // namespace drover::cluster
