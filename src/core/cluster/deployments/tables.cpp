#include "core/cluster/deployments/tables.h"

#include "core/cluster/kernel/indexed.h"

namespace drover::cluster {

struct DeploymentTables::Rows {
  Indexed<Deployment, By<&Deployment::id>, ByAll<&Deployment::job, &Deployment::serial>,
          By<&Deployment::serial>>
      deployments;
};

DeploymentTables::DeploymentTables() : rows_(make_opaque<Rows>()) {}

Table<Deployment>& DeploymentTables::table(Of<Deployment>) const { return rows_->deployments; }

void DeploymentTables::scan_ids(Uuid from, const Visitor<Deployment>& visit,
                                Direction direction) const {
  scan(rows_->deployments, from, visit, direction);
}

void DeploymentTables::scan_ages(Serial from, const Visitor<Deployment>& visit,
                                 Direction direction) const {
  scan(rows_->deployments.get<2>(), from, visit, direction);
}

Ref<Deployment> DeploymentTables::deployment(Uuid id) const {
  return find_in(rows_->deployments, id);
}

Ref<Deployment> DeploymentTables::last_deployment(Serial job) const {
  const auto [first, last] = rows_->deployments.get<1>().equal_range(std::tie(job));
  return first == last ? nullptr : *std::prev(last);
}

Refs<Deployment> DeploymentTables::deployments_of(Serial job) const {
  return with_prefix(rows_->deployments.get<1>(), job);
}

}  // namespace drover::cluster
