#include "core/cluster/sets/tables.h"

#include "core/cluster/kernel/indexed.h"

namespace drover::cluster {
namespace {

void count_exclusive_keys(const SetRecord& set, int sign, Counts& keys) {
  for (const model::ReplicatedJob& kind : set.spec->replicated_jobs) {
    if (kind.exclusive_key.empty() || !set.goes_on()) continue;
    keys[kind.exclusive_key] += sign;
    if (keys[kind.exclusive_key] == 0) keys.erase(kind.exclusive_key);
  }
}

}  // namespace

struct SetTables::Rows {
  Indexed<SetRecord, By<&SetRecord::serial>, By<&SetRecord::id>,
          ByAll<&SetRecord::key, &SetRecord::serial>>
      sets;
  Counts exclusive_keys;
};

SetTables::SetTables() : rows_(make_opaque<Rows>()) {}

Table<SetRecord>& SetTables::table(Of<SetRecord>) const { return rows_->sets; }

void SetTables::index(const Ref<SetRecord>& before, const Ref<SetRecord>& after, Topics&) {
  if (before != nullptr) count_exclusive_keys(*before, -1, rows_->exclusive_keys);
  if (after != nullptr) count_exclusive_keys(*after, 1, rows_->exclusive_keys);
}

Status SetTables::compare(const SetTables& rebuilt) const {
  if (exclusive_keys() == rebuilt.exclusive_keys()) return {};
  return invalid("the keys of exclusive placement differ from the sets' records");
}

bool SetTables::has_sets() const { return !rows_->sets.empty(); }

Ref<SetRecord> SetTables::set(Serial serial) const { return find_in(rows_->sets, serial); }

Ref<SetRecord> SetTables::set(Uuid id) const { return find_in(rows_->sets.get<1>(), id); }

Ref<SetRecord> SetTables::set(const model::JobKey& key) const {
  const Refs<SetRecord> all = sets_named(key);
  return all.empty() || all.back()->deleted_at ? nullptr : all.back();
}

Refs<SetRecord> SetTables::sets_named(const model::JobKey& key) const {
  return with_prefix(rows_->sets.get<2>(), key);
}

Refs<SetRecord> SetTables::sets() const {
  return {rows_->sets.get<2>().begin(), rows_->sets.get<2>().end()};
}

const Counts& SetTables::exclusive_keys() const { return rows_->exclusive_keys; }

}  // namespace drover::cluster
