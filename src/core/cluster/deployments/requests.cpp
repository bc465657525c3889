#include "core/cluster/deployments/requests.h"

#include "core/cluster/deployments/changes.h"
#include "core/cluster/deployments/progress.h"
#include "core/cluster/jobs/versions.h"

namespace drover::cluster {
namespace {

using enum DeploymentStatus;

Result<Deployment> deployment_to(const State& state, std::string_view verb, Uuid id) {
  const Ref<Deployment> deployment = state.deployment(id);
  if (deployment == nullptr) return not_found("deployment not found");
  if (!deployment->is_active())
    return invalid("can't {} terminal deployment: its status is {}", verb,
                   name_of(deployment->status));
  return *deployment;
}

DeploymentReceipt store_request(Cluster& cluster, Deployment next, bool rolls_back) {
  const Uuid eval =
      request_pass(cluster, *cluster.state().job(next.job), "deployment-watcher").eval;
  return {eval, put_deployment(cluster, std::move(next), rolls_back)};
}

DeploymentReceipt fail_now(Cluster& cluster, Deployment deployment, std::string cause) {
  deployment.status = kFailed;
  deployment.cause = std::move(cause);
  const bool rolls_back = std::ranges::any_of(
      deployment.groups, [](const auto& entry) { return entry.second.auto_revert; });
  return store_request(cluster, std::move(deployment), rolls_back);
}

}  // namespace

Result<DeploymentReceipt> promote_deployment(Cluster& cluster, Uuid id, const Strings& groups,
                                             Instant now) {
  const State& state = cluster.state();
  Deployment deployment = TRY(deployment_to(state, "promote", id));
  const model::Job& spec = state.version(deployment.version)->spec;
  for (const std::string& name : groups) {
    if (!deployment.groups.contains(name))
      return invalid("the deployment has no group {}.{}", quote(name),
                     did_you_mean(name, keys_of(deployment.groups)));
  }
  bool has_any = false;
  for (auto& [name, rollout] : deployment.groups) {
    if (!rollout.awaits_promotion() || (!groups.empty() && std::ranges::count(groups, name) == 0))
      continue;
    const int ready =
        ready_canaries(deployment, state.allocs_of(deployment.job), *spec.find_group(name));
    if (ready < rollout.desired_canaries)
      return invalid("Task group {} has {}/{} healthy allocations", quote(name), ready,
                     rollout.desired_canaries);
    rollout.promoted = has_any = true;
  }
  if (!has_any) return invalid("no canaries to promote");
  cluster.begin_step(now);
  return store_request(cluster, std::move(deployment), false);
}

Result<DeploymentReceipt> pause_deployment(Cluster& cluster, Uuid id, bool pauses, Instant now) {
  Deployment deployment = TRY(deployment_to(cluster.state(), pauses ? "pause" : "resume", id));
  deployment.status = pauses ? kPaused : kRunning;
  cluster.begin_step(now);
  return store_request(cluster, std::move(deployment), false);
}

Result<DeploymentReceipt> fail_deployment(Cluster& cluster, Uuid id, Instant now) {
  Deployment deployment = TRY(deployment_to(cluster.state(), "fail", id));
  cluster.begin_step(now);
  return fail_now(cluster, std::move(deployment), "Deployment marked as failed");
}

Result<DeploymentReceipt> set_health(Cluster& cluster, Uuid id,
                                     const std::map<Uuid, bool>& verdicts, Instant now) {
  const State& state = cluster.state();
  Deployment deployment = TRY(deployment_to(state, "set the health of allocations in a", id));
  if (verdicts.empty()) return invalid("must specify at least one healthy or unhealthy allocation");
  for (const auto& [each, is_healthy] : verdicts) {
    const Ref<Alloc> alloc = state.alloc(each);
    if (alloc == nullptr || alloc->trial.deployment != id)
      return invalid("allocation {} is not part of this deployment", each.short_text());
    if (alloc->trial.is_healthy.value_or(is_healthy) != is_healthy)
      return invalid("allocation {} has been judged already", each.short_text());
  }
  cluster.begin_step(now);
  bool fails = false;
  for (const auto& [each, is_healthy] : verdicts) {
    const Ref<Alloc> alloc = state.alloc(each);
    if (!alloc->trial.is_healthy && !is_healthy) ++deployment.groups[alloc->slot.group].unhealthy;
    if (!alloc->trial.is_healthy) put_verdict(cluster, *alloc, is_healthy);
    fails = fails || !is_healthy;
  }
  return fails ? fail_now(cluster, std::move(deployment), "Failed due to unhealthy allocations")
               : store_request(cluster, std::move(deployment), false);
}

Status set_stability(Cluster& cluster, const model::JobKey& key, std::uint64_t number,
                     bool is_stable, Instant now) {
  const State& state = cluster.state();
  const Ref<JobVersion> version = TRY(kept_version(state, key, number));
  if (version->spec.stop && is_stable) return invalid("a stopped version cannot be stable");
  cluster.begin_step(now);
  put_stability(cluster, *state.job(key), version->serial, is_stable);
  return {};
}

}  // namespace drover::cluster
