#include "core/cluster/access/tables.h"

#include "core/cluster/kernel/indexed.h"

namespace drover::cluster {

struct AccessTables::Rows {
  Indexed<Policy, By<&Policy::name>, ByAll<&Policy::workload, &Policy::name>> policies;
  Indexed<AclRole, By<&AclRole::id>, By<&AclRole::name>> roles;
  Indexed<Token, By<&Token::accessor>, By<&Token::secret_digest>> tokens;
};

AccessTables::AccessTables() : rows_(make_opaque<Rows>()) {}

Table<Policy>& AccessTables::table(Of<Policy>) const { return rows_->policies; }
Table<AclRole>& AccessTables::table(Of<AclRole>) const { return rows_->roles; }
Table<Token>& AccessTables::table(Of<Token>) const { return rows_->tokens; }

Ref<Policy> AccessTables::policy(const std::string& name) const {
  return find_in(rows_->policies, name);
}

Refs<Policy> AccessTables::policies() const {
  return {rows_->policies.begin(), rows_->policies.end()};
}

Refs<Policy> AccessTables::policies_bound_to(const model::Workload& task) const {
  Refs<Policy> found;
  for (const model::Workload& each : {model::Workload{task.namespace_},
                                      {task.namespace_, task.job},
                                      {task.namespace_, task.job, task.group},
                                      task})
    std::ranges::move(with_prefix(rows_->policies.get<1>(), each), std::back_inserter(found));
  return found;
}

Ref<AclRole> AccessTables::role(Uuid id) const { return find_in(rows_->roles, id); }

Ref<AclRole> AccessTables::role_named(const std::string& name) const {
  return find_in(rows_->roles.get<1>(), name);
}

Refs<AclRole> AccessTables::roles() const { return {rows_->roles.begin(), rows_->roles.end()}; }

Ref<Token> AccessTables::token(Uuid accessor) const { return find_in(rows_->tokens, accessor); }

Ref<Token> AccessTables::token_with_digest(const std::string& secret_digest) const {
  return find_in(rows_->tokens.get<1>(), secret_digest);
}

Refs<Token> AccessTables::tokens() const { return {rows_->tokens.begin(), rows_->tokens.end()}; }

}  // namespace drover::cluster
