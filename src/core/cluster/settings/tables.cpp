#include "core/cluster/settings/tables.h"

#include "core/cluster/kernel/indexed.h"

namespace drover::cluster {

struct SettingTables::Rows {
  Indexed<Scope, ByAll<&Scope::kind, &Scope::name>> scopes;
  Indexed<Settings, By<&Settings::serial>> settings;
};

SettingTables::SettingTables() : rows_(make_opaque<Rows>()) {}

Table<Scope>& SettingTables::table(Of<Scope>) const { return rows_->scopes; }
Table<Settings>& SettingTables::table(Of<Settings>) const { return rows_->settings; }

Ref<Scope> SettingTables::scope(ScopeKind kind, const std::string& name) const {
  return find_in(rows_->scopes, std::tie(kind, name));
}

Refs<Scope> SettingTables::scopes(ScopeKind kind) const { return with_prefix(rows_->scopes, kind); }

Ref<Settings> SettingTables::settings() const {
  return rows_->settings.empty() ? nullptr : *rows_->settings.begin();
}

}  // namespace drover::cluster
