#include "agent/api/views/views.h"
#include "core/cluster/deployments/progress.h"

namespace drover::api {
namespace {

using namespace cluster;

types::Rollout rollout_view(const Rollout& rollout) {
  const bool has_deadline = rollout.owes_since && rollout.progress_deadline > 0s;
  return {.AutoRevert = rollout.auto_revert,
          .AutoPromote = rollout.auto_promote,
          .ProgressDeadline = rollout.progress_deadline,
          .RequireProgressBy = has_deadline
                                   ? DateText(*rollout.owes_since + rollout.progress_deadline)
                                   : DateText("0001-01-01T00:00:00Z"),
          .Promoted = rollout.promoted,
          .DesiredCanaries = rollout.desired_canaries,
          .DesiredTotal = rollout.desired_total,
          .PlacedAllocs = rollout.placed,
          .HealthyAllocs = rollout.healthy,
          .UnhealthyAllocs = rollout.unhealthy,
          .PlacedCanaries = views_of(rollout.canaries, std::mem_fn(&Uuid::text))};
}

}  // namespace

types::Deployment deployment_view(const State& state, const Deployment& deployment) {
  return deployment_view(deployment, *state.job(deployment.job));
}

types::Deployment deployment_view(const Deployment& deployment, const JobRecord& job) {
  types::Deployment view{.ID = deployment.id.text(),
                         .Namespace = job.key.namespace_,
                         .JobID = job.key.id,
                         .JobVersion = deployment.version_number,
                         .JobModifyIndex = deployment.job_modify_index,
                         .JobSpecModifyIndex = deployment.job_modify_index,
                         .JobCreateIndex = job.stamps.create_index,
                         .IsRollback = deployment.is_rollback,
                         .Status = std::string(name_of(deployment.status)),
                         .StatusDescription = std::string(describe(deployment))};
  for (const auto& [name, rollout] : deployment.groups)
    view.TaskGroups.push_back({name, rollout_view(rollout)});
  return stamped(deployment.stamps, std::move(view));
}

}  // namespace drover::api
