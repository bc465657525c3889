#include "core/cluster/deployments/changes.h"

#include "base/check.h"
#include "base/probe.h"
#include "core/cluster/allocs/ends.h"
#include "core/cluster/deployments/proposal.h"
#include "core/cluster/jobs/admission.h"
#include "core/cluster/jobs/versions.h"

namespace drover::cluster {
namespace {

using enum DeploymentStatus;

void promote_canaries(Cluster& cluster, const Deployment& deployment, const std::string& group) {
  for (const Ref<Alloc>& old : cluster.state().allocs_of(deployment.job)) {
    if (!old->trial.is_canary || old->trial.deployment != deployment.id || !old->wanted() ||
        old->slot.group != group)
      continue;
    Alloc alloc = *old;
    alloc.trial.is_canary = false;
    cluster.put(std::move(alloc));
  }
}

// Drops the slots that old versions failed in, so that the new version waits out no back-off.
void forgive_outdated(Cluster& cluster, const JobRecord& job, const std::string& group) {
  drop_slots(cluster, job.serial, [&](const Slot& slot) {
    const Refs<Alloc> allocs = cluster.state().allocs_in(slot.key);
    return slot.key.group != group || (!allocs.empty() && allocs.back()->version == job.version);
  });
}

// The version to roll back to; null if there is none. Appends the result to the deployment's cause.
Ref<JobVersion> rollback_target(const State& state, const JobRecord& job, Deployment& failed) {
  probe<"a rollback fails">(failed.is_rollback);
  if (failed.is_rollback) {
    failed.cause += " - this was a rollback, so it causes no other";
    return nullptr;
  }
  Ref<JobVersion> target = job.stable.empty() ? nullptr : state.version(job.stable.back());
  if (target == nullptr) {
    failed.cause += " - no stable job version to auto revert to";
  } else if (target->spec == state.version(job.version)->spec) {
    failed.cause += " - the stable job version has the same specification";
  } else if (const Status exists = check_scopes(state, target->spec); !exists) {
    failed.cause += " - the stable job version cannot run: " + exists.error().message;
  } else {
    failed.cause += fmt::format(" - rolling back to job version {}", target->number);
    return target;
  }
  return nullptr;
}

}  // namespace

Ref<Deployment> deployment_of(const State& state, Serial job) {
  Ref<Deployment> latest = state.last_deployment(job);
  return latest != nullptr && latest->version == state.job(job)->version ? latest : nullptr;
}

Ref<Deployment> active_deployment(const State& state, Serial job) {
  Ref<Deployment> deployment = deployment_of(state, job);
  return deployment != nullptr && deployment->is_active() ? deployment : nullptr;
}

void begin_deployment(Cluster& cluster, const JobVersion& version, Origin origin) {
  const State& state = cluster.state();
  std::optional<Deployment> next = propose_deployment(state, version.job, version.spec, origin);
  if (const Ref<Deployment> last = state.last_deployment(version.job);
      last != nullptr && last->is_active()) {
    Deployment old = *last;
    old.status = kCancelled;
    old.cause = version.spec.stop ? "Cancelled because job is stopped"
                                  : "Cancelled due to newer version of job";
    cluster.put(std::move(old));
  }
  if (!next) return;
  next->id = Uuid::generate(cluster.random());
  next->version = version.serial;
  next->version_number = version.number;
  next->job_modify_index = version.stamps.create_index;
  cluster.put(*std::move(next));
}

void retry_deployment(Cluster& cluster, const JobRecord& job) {
  const State& state = cluster.state();
  const Ref<Deployment> last = deployment_of(state, job.serial);
  if (last != nullptr && last->status == kFailed)
    begin_deployment(cluster, *state.version(job.version), Origin::kSubmission);
}

std::optional<std::uint64_t> put_deployment(Cluster& cluster, Deployment next, bool rolls_back) {
  const State& state = cluster.state();
  const Ref<Deployment> before = state.deployment(next.id);
  CHECK(before != nullptr && before->is_active());
  const Ref<JobRecord> job = state.job(next.job);
  for (auto& [name, rollout] : next.groups) {
    const bool is_released = before->holds(name) && !next.holds(name);
    if (rollout.promoted && !before->groups.at(name).promoted)
      promote_canaries(cluster, next, name);
    if (is_released || next.status == kPaused) rollout.owes_since.reset();
    if (is_released) forgive_outdated(cluster, *job, name);
  }
  const Ref<JobVersion> target = rolls_back ? rollback_target(state, *job, next) : nullptr;
  const DeploymentStatus status = cluster.put(std::move(next))->status;
  if (status == kSuccessful) put_stability(cluster, *job, job->version, true);

  if (target == nullptr) return std::nullopt;
  drop_slots(cluster, job->serial, [](const Slot&) { return false; });
  put_version(cluster, *job, target->spec, target->submission, "deployment-watcher",
              Origin::kRollback);
  return target->number;
}

void put_stability(Cluster& cluster, JobRecord job, Serial version, bool is_stable) {
  std::erase_if(job.stable, [&](Serial each) {
    return each == version || cluster.state().version(each) == nullptr;
  });
  if (is_stable) job.stable.insert(std::ranges::upper_bound(job.stable, version), version);
  cluster.put(std::move(job));
}

void put_verdict(Cluster& cluster, Alloc alloc, bool is_healthy) {
  CHECK(!alloc.trial.is_healthy.has_value());
  alloc.trial.is_healthy = is_healthy;
  alloc.trial.judged_at = cluster.now();
  // An unhealthy allocation runs until its back-off is over, or for good if no retry is allowed.
  if (!is_healthy && alloc.wanted() && alloc.yields == model::Yield::kNone) {
    const Ref<Slot> known = cluster.state().slot(alloc.slot);
    Slot slot = known == nullptr ? Slot{.key = alloc.slot} : *known;
    if (charge_retry(cluster, slot, alloc)) cluster.put(std::move(slot));
  }
  cluster.put(std::move(alloc));
}

}  // namespace drover::cluster
