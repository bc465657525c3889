#include "core/cluster/jobs/dry_run.h"

#include "core/cluster/deployments/changes.h"
#include "core/cluster/deployments/proposal.h"
#include "core/cluster/jobs/versions.h"
#include "core/cluster/settings/requests.h"

namespace drover::cluster {
namespace {

Plan plan_at_most(const Cluster& cluster, const model::Job& spec, Instant now, std::size_t limit) {
  const State& state = cluster.state();
  PlanInput input{state, scheduler_config(cluster), spec, 0,       0,    {},
                  now,   cluster.patient_until(),   now,  nullptr, limit};
  if (const Ref<JobRecord> job = state.job(spec.key())) {
    const Ref<JobVersion> current = state.version(job->version);
    input.job = job->serial;
    input.version = current->spec == spec ? current->serial : 0;
    input.still_counts = settled_after(current->spec, spec);
    if (input.version != 0) input.deployment = deployment_of(state, job->serial);
  }
  Random random = cluster.random();
  if (input.version == 0 ||
      (input.deployment != nullptr && input.deployment->status == DeploymentStatus::kFailed)) {
    std::optional<Deployment> proposed =
        propose_deployment(state, input.job, spec, Origin::kSubmission);
    if (proposed) proposed->id = Uuid::generate(random);
    input.deployment = proposed ? std::make_shared<const Deployment>(*proposed) : nullptr;
  }
  return make_plan(input, random);
}

}  // namespace

Plan dry_run(const Cluster& cluster, const model::Job& spec, Instant now) {
  return plan_at_most(cluster, spec, now, std::numeric_limits<std::size_t>::max());
}

std::optional<Plan> quick_dry_run(const Cluster& cluster, const model::Job& spec, Instant now) {
  constexpr std::size_t kMostChanges = 2000;
  if (!prepare_rules(cluster.state().sites(), spec)) return std::nullopt;
  Plan plan = plan_at_most(cluster, spec, now, kMostChanges);
  return plan.is_cut_short ? std::nullopt : std::optional(std::move(plan));
}

}  // namespace drover::cluster
