#pragma once

#include <string>

#include "core/cluster/kernel/table.h"
#include "core/cluster/keyring/records.h"

namespace drover::cluster {

// The root keys.
class KeyTables {
 public:
  [[nodiscard]] Ref<RootKey> root_key(Uuid id) const;
  [[nodiscard]] Refs<RootKey> root_keys() const;  // By id.
  // The key that seals and signs at this time. Null until one is needed.
  [[nodiscard]] Ref<RootKey> active_key(Instant now) const;

 protected:
  KeyTables();
  [[nodiscard]] Table<RootKey>& table(Of<RootKey>) const;

 private:
  struct Rows;
  Opaque<Rows> rows_;
};

}  // namespace drover::cluster
