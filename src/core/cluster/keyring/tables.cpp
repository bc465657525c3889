#include "core/cluster/keyring/tables.h"

#include "core/cluster/kernel/indexed.h"

namespace drover::cluster {

struct KeyTables::Rows {
  Indexed<RootKey, By<&RootKey::id>> keys;
};

KeyTables::KeyTables() : rows_(make_opaque<Rows>()) {}

Table<RootKey>& KeyTables::table(Of<RootKey>) const { return rows_->keys; }

Ref<RootKey> KeyTables::root_key(Uuid id) const { return find_in(rows_->keys, id); }

Refs<RootKey> KeyTables::root_keys() const { return {rows_->keys.begin(), rows_->keys.end()}; }

Ref<RootKey> KeyTables::active_key(Instant now) const {
  Ref<RootKey> active;
  for (const Ref<RootKey>& key : rows_->keys) {
    if (key->signing_key.empty() || key->publish_at > now) continue;
    if (active == nullptr || active->is_before(*key)) active = key;
  }
  return active;
}

}  // namespace drover::cluster
