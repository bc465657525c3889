#pragma once

#include "core/cluster/deployments/records.h"
#include "core/cluster/kernel/table.h"

namespace drover::cluster {

// Deployments, by id and by job.
class DeploymentTables {
 public:
  [[nodiscard]] Ref<Deployment> deployment(Uuid id) const;
  [[nodiscard]] Ref<Deployment> last_deployment(Serial job) const;  // Of any version.
  [[nodiscard]] Refs<Deployment> deployments_of(Serial job) const;  // Oldest first.

 protected:
  DeploymentTables();
  [[nodiscard]] Table<Deployment>& table(Of<Deployment>) const;
  void scan_ids(Uuid from, const Visitor<Deployment>& visit, Direction direction) const;
  void scan_ages(Serial from, const Visitor<Deployment>& visit, Direction direction) const;

 private:
  struct Rows;
  Opaque<Rows> rows_;
};

}  // namespace drover::cluster
