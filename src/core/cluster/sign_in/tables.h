#pragma once

#include <string>

#include "core/cluster/kernel/table.h"
#include "core/cluster/sign_in/records.h"

namespace drover::cluster {

// Auth methods and binding rules.
class SignInTables {
 public:
  [[nodiscard]] Ref<AuthMethod> auth_method(const std::string& name) const;
  [[nodiscard]] Refs<AuthMethod> auth_methods() const;  // By name.
  [[nodiscard]] Ref<BindingRule> binding_rule(Uuid id) const;
  [[nodiscard]] Refs<BindingRule> binding_rules() const;  // By id.
  [[nodiscard]] Refs<BindingRule> binding_rules_of(const std::string& method) const;

 protected:
  SignInTables();
  [[nodiscard]] Table<AuthMethod>& table(Of<AuthMethod>) const;
  [[nodiscard]] Table<BindingRule>& table(Of<BindingRule>) const;

 private:
  struct Rows;
  Opaque<Rows> rows_;
};

}  // namespace drover::cluster
