#include "core/cluster/access/tables.h"

#include "core/cluster/kernel/indexed.h"

namespace drover::cluster {

struct AccessTables::Rows {
  Indexed<Policy, By<&Policy::name>> policies;
  Indexed<Token, By<&Token::accessor>, By<&Token::secret_digest>> tokens;
};

AccessTables::AccessTables() : rows_(make_opaque<Rows>()) {}

Table<Policy>& AccessTables::table(Of<Policy>) const { return rows_->policies; }
Table<Token>& AccessTables::table(Of<Token>) const { return rows_->tokens; }

Ref<Policy> AccessTables::policy(const std::string& name) const {
  return find_in(rows_->policies, name);
}

Refs<Policy> AccessTables::policies() const {
  return {rows_->policies.begin(), rows_->policies.end()};
}

Ref<Token> AccessTables::token(Uuid accessor) const { return find_in(rows_->tokens, accessor); }

Ref<Token> AccessTables::token_with_digest(const std::string& secret_digest) const {
  return find_in(rows_->tokens.get<1>(), secret_digest);
}

Refs<Token> AccessTables::tokens() const { return {rows_->tokens.begin(), rows_->tokens.end()}; }

}  // namespace drover::cluster
