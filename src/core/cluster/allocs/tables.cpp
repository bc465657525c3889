#include "core/cluster/allocs/tables.h"

#include "core/cluster/allocs/alloc_table.h"

namespace drover::cluster {

struct AllocTables::Rows {
  AllocTable allocs;
};

AllocTables::AllocTables() : rows_(make_opaque<Rows>()) {}

Table<Alloc>& AllocTables::table(Of<Alloc>) const { return rows_->allocs; }

void AllocTables::scan_ids(Uuid from, const Visitor<Alloc>& visit, Direction direction) const {
  rows_->allocs.scan_by_id(from, visit, direction);
}

void AllocTables::scan_ages(Serial from, const Visitor<Alloc>& visit, Direction direction) const {
  rows_->allocs.scan_by_age(from, visit, direction);
}

Ref<Alloc> AllocTables::alloc(Uuid id) const { return rows_->allocs.find(id); }

Refs<Alloc> AllocTables::allocs_of(Serial job) const { return rows_->allocs.of_job(job); }

Refs<Alloc> AllocTables::allocs_in(const SlotKey& slot) const {
  return rows_->allocs.in_slot(slot);
}

Refs<Alloc> AllocTables::allocs_on(Uuid node) const { return rows_->allocs.on_node(node); }

}  // namespace drover::cluster
