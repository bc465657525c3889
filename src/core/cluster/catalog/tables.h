#pragma once

#include "core/cluster/kernel/table.h"
#include "core/cluster/restores/records.h"

namespace drover::cluster {

// The catalog has no records. It is an index over the instances that allocations report.
class CatalogTables {
 public:
  // By the name of a service, the allocations that have it in the catalog, in any namespace.
  using Providers = std::map<std::string, std::set<Uuid>, std::less<>>;
  [[nodiscard]] const Providers& providers() const;

 protected:
  CatalogTables();
  static void table() {}  // It keeps no records, but TableSet names this of every feature.
  void index(const Ref<Alloc>& before, const Ref<Alloc>& after, Topics& topics);
  void index(const Ref<ReportedAlloc>& before, const Ref<ReportedAlloc>& after, Topics&);
  [[nodiscard]] Status compare(const CatalogTables& rebuilt) const;

 private:
  struct Rows;
  Opaque<Rows> rows_;
};

}  // namespace drover::cluster
