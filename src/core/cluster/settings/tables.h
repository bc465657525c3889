#pragma once

#include "core/cluster/kernel/table.h"
#include "core/cluster/settings/records.h"

namespace drover::cluster {

// Namespaces, node pools and the scheduler's configuration.
class SettingTables {
 public:
  [[nodiscard]] Ref<Scope> scope(ScopeKind kind, const std::string& name) const;
  [[nodiscard]] Refs<Scope> scopes(ScopeKind kind) const;  // By name.
  [[nodiscard]] Ref<Settings> settings() const;

 protected:
  SettingTables();
  [[nodiscard]] Table<Scope>& table(Of<Scope>) const;
  [[nodiscard]] Table<Settings>& table(Of<Settings>) const;

 private:
  struct Rows;
  Opaque<Rows> rows_;
};

}  // namespace drover::cluster
