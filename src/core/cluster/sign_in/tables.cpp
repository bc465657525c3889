#include "core/cluster/sign_in/tables.h"

#include "core/cluster/kernel/indexed.h"

namespace drover::cluster {

struct SignInTables::Rows {
  Indexed<AuthMethod, By<&AuthMethod::name>> methods;
  Indexed<BindingRule, By<&BindingRule::id>, ByAll<&BindingRule::method, &BindingRule::serial>>
      rules;
};

SignInTables::SignInTables() : rows_(make_opaque<Rows>()) {}

Table<AuthMethod>& SignInTables::table(Of<AuthMethod>) const { return rows_->methods; }
Table<BindingRule>& SignInTables::table(Of<BindingRule>) const { return rows_->rules; }

Ref<AuthMethod> SignInTables::auth_method(const std::string& name) const {
  return find_in(rows_->methods, name);
}

Refs<AuthMethod> SignInTables::auth_methods() const {
  return {rows_->methods.begin(), rows_->methods.end()};
}

Ref<BindingRule> SignInTables::binding_rule(Uuid id) const { return find_in(rows_->rules, id); }

Refs<BindingRule> SignInTables::binding_rules() const {
  return {rows_->rules.begin(), rows_->rules.end()};
}

Refs<BindingRule> SignInTables::binding_rules_of(const std::string& method) const {
  return with_prefix(rows_->rules.get<1>(), method);
}

}  // namespace drover::cluster
