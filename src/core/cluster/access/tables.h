#pragma once

#include "base/digest.h"
#include "core/cluster/access/records.h"
#include "core/cluster/kernel/table.h"

namespace drover::cluster {

// Policies, roles and tokens.
class AccessTables {
 public:
  [[nodiscard]] Ref<Policy> policy(const std::string& name) const;
  [[nodiscard]] Refs<Policy> policies() const;  // By name.
  [[nodiscard]] Refs<Policy> policies_bound_to(const model::Workload& task) const;
  [[nodiscard]] Ref<AclRole> role(Uuid id) const;
  [[nodiscard]] Ref<AclRole> role_named(const std::string& name) const;
  [[nodiscard]] Refs<AclRole> roles() const;  // By id.
  [[nodiscard]] Ref<Token> token(Uuid accessor) const;
  [[nodiscard]] Ref<Token> token_with_digest(const std::string& secret_digest) const;
  [[nodiscard]] Refs<Token> tokens() const;

 protected:
  AccessTables();
  [[nodiscard]] Table<Policy>& table(Of<Policy>) const;
  [[nodiscard]] Table<AclRole>& table(Of<AclRole>) const;
  [[nodiscard]] Table<Token>& table(Of<Token>) const;

 private:
  struct Rows;
  Opaque<Rows> rows_;
};

}  // namespace drover::cluster
