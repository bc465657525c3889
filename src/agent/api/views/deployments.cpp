#include "agent/api/views/views.h"
#include "core/cluster/deployments/progress.h"

namespace drover::api {
namespace {

using namespace cluster;

void write_rollout(JsonWriter& out, const Rollout& rollout) {
  const bool has_deadline = rollout.owes_since && rollout.progress_deadline > 0s;
  out.field("AutoRevert", rollout.auto_revert)
      .field("AutoPromote", rollout.auto_promote)
      .field("ProgressDeadline", rollout.progress_deadline)
      .field("RequireProgressBy",
             has_deadline ? format_instant(*rollout.owes_since + rollout.progress_deadline)
                          : "0001-01-01T00:00:00Z")
      .field("Promoted", rollout.promoted)
      .field("DesiredCanaries", rollout.desired_canaries)
      .field("DesiredTotal", rollout.desired_total)
      .field("PlacedAllocs", rollout.placed)
      .field("HealthyAllocs", rollout.healthy)
      .field("UnhealthyAllocs", rollout.unhealthy);
  out.key("PlacedCanaries").array(rollout.canaries, [&](Uuid id) { out.value(id); });
}

}  // namespace

void write_deployment(JsonWriter& out, const State& state, const Deployment& deployment) {
  write_deployment(out, deployment, *state.job(deployment.job));
}

void write_deployment(JsonWriter& out, const Deployment& deployment, const JobRecord& job) {
  out.object([&] {
    out.field("ID", deployment.id)
        .field("Namespace", job.key.namespace_)
        .field("JobID", job.key.id)
        .field("JobVersion", deployment.version_number)
        .field("JobModifyIndex", deployment.job_modify_index)
        .field("JobSpecModifyIndex", deployment.job_modify_index)
        .field("JobCreateIndex", job.stamps.create_index)
        .field("IsMultiregion", false)
        .field("IsRollback", deployment.is_rollback)
        .field("Status", name_of(deployment.status))
        .field("StatusDescription", describe(deployment));
    out.object("TaskGroups", [&] {
      for (const auto& group : deployment.groups)
        out.object(group.first, [&] { write_rollout(out, group.second); });
    });
    write_stamps(out, deployment.stamps);
  });
}

}  // namespace drover::api
