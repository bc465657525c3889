#include "core/cluster/variables/tables.h"

#include "core/cluster/kernel/indexed.h"

namespace drover::cluster {

struct VariableTables::Rows {
  Indexed<SealedVariable, ByAll<&SealedVariable::namespace_, &SealedVariable::path>> variables;
};

VariableTables::VariableTables() : rows_(make_opaque<Rows>()) {}

Table<SealedVariable>& VariableTables::table(Of<SealedVariable>) const { return rows_->variables; }

Ref<SealedVariable> VariableTables::variable(const std::string& namespace_name,
                                             const std::string& path) const {
  return find_in(rows_->variables, std::tie(namespace_name, path));
}

Refs<SealedVariable> VariableTables::variables(const std::string& namespace_name,
                                               const std::string& prefix) const {
  Refs<SealedVariable> found;
  scan(rows_->variables, std::tie(namespace_name, prefix), [&](const Ref<SealedVariable>& each) {
    const bool matches = each->namespace_ == namespace_name && each->path.starts_with(prefix);
    if (matches) found.push_back(each);
    return matches;
  });
  return found;
}

void VariableTables::scan_variables(const VariableName& from,
                                    const Visitor<SealedVariable>& visit) const {
  scan(rows_->variables, std::tie(from.first, from.second), visit);
}

}  // namespace drover::cluster
