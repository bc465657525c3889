#include "core/cluster/catalog/tables.h"

namespace drover::cluster {
namespace {

void list(Uuid alloc, const std::vector<model::Instance>& services,
          CatalogTables::Providers& providers) {
  for (const model::Instance& instance : services) providers[instance.name].insert(alloc);
}

void unlist(Uuid alloc, const std::vector<model::Instance>& services,
            CatalogTables::Providers& providers) {
  for (const model::Instance& instance : services) {
    std::set<Uuid>& ids = providers[instance.name];
    ids.erase(alloc);
    if (ids.empty()) providers.erase(instance.name);
  }
}

std::vector<model::Instance> listed_by(const Ref<Alloc>& alloc) {
  return alloc == nullptr ? std::vector<model::Instance>{} : alloc->listed_services();
}

}  // namespace

struct CatalogTables::Rows {
  Providers providers;
};

CatalogTables::CatalogTables() : rows_(make_opaque<Rows>()) {}

void CatalogTables::index(const Ref<Alloc>& before, const Ref<Alloc>& after, Topics& topics) {
  if (before != nullptr && before->is_listed())
    unlist(before->id, before->services, rows_->providers);
  if (after != nullptr && after->is_listed()) list(after->id, after->services, rows_->providers);
  if (listed_by(before) != listed_by(after)) topics.touch(Topic::kServices);
}

void CatalogTables::index(const Ref<ReportedAlloc>& before, const Ref<ReportedAlloc>& after,
                          Topics&) {
  if (before != nullptr) unlist(before->id, before->services, rows_->providers);
  if (after != nullptr) list(after->id, after->services, rows_->providers);
}

Status CatalogTables::compare(const CatalogTables& rebuilt) const {
  if (providers() == rebuilt.providers()) return {};
  return invalid("the catalog differs from the allocations' records");
}

const CatalogTables::Providers& CatalogTables::providers() const { return rows_->providers; }

}  // namespace drover::cluster
