#pragma once

#include "core/cluster/kernel/table.h"
#include "core/cluster/variables/records.h"

namespace drover::cluster {

// Variables, by namespace and path.
class VariableTables {
 public:
  [[nodiscard]] Ref<SealedVariable> variable(const std::string& namespace_name,
                                             const std::string& path) const;
  [[nodiscard]] Refs<SealedVariable> variables(const std::string& namespace_name,
                                               const std::string& prefix) const;  // By path.
  void scan_variables(const VariableName& from, const Visitor<SealedVariable>& visit) const;

 protected:
  VariableTables();
  [[nodiscard]] Table<SealedVariable>& table(Of<SealedVariable>) const;

 private:
  struct Rows;
  Opaque<Rows> rows_;
};

}  // namespace drover::cluster
