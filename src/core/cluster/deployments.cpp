// Requests about deployments, and what follows from their turns.

#include <algorithm>

#include "base/probe.h"
#include "core/cluster/cluster.h"
#include "core/cluster/deployments/progress.h"
#include "core/cluster/deployments/proposal.h"

namespace drover::cluster {

using enum DeploymentStatus;

Ref<Deployment> Cluster::active_deployment(Serial job) const {
  Ref<Deployment> deployment = state_.deployment_of(job);
  return deployment != nullptr && deployment->is_active() ? deployment : nullptr;
}

Result<Deployment> Cluster::deployment_to(std::string_view verb, Uuid id) const {
  const Ref<Deployment> deployment = state_.deployment(id);
  if (deployment == nullptr) return not_found("deployment not found");
  if (!deployment->is_active())
    return invalid("can't {} terminal deployment: its status is {}", verb,
                   name_of(deployment->status));
  return *deployment;
}

void Cluster::begin_deployment(const JobVersion& version, Origin origin) {
  std::optional<Deployment> next = propose_deployment(state_, version.job, version.spec, origin);
  if (const Ref<Deployment> last = state_.last_deployment(version.job);
      last != nullptr && last->is_active()) {
    Deployment old = *last;
    old.status = kCancelled;
    old.cause = version.spec.stop ? "Cancelled because job is stopped"
                                  : "Cancelled due to newer version of job";
    state_.put(std::move(old));
  }
  if (!next) return;
  next->id = Uuid::generate(random_);
  next->version = version.serial;
  next->version_number = version.number;
  next->job_modify_index = version.stamps.create_index;
  state_.put(*std::move(next));
}

void Cluster::retry_deployment(const JobRecord& job) {
  const Ref<Deployment> last = state_.deployment_of(job.serial);
  if (last != nullptr && last->status == kFailed)
    begin_deployment(*state_.version(job.version), Origin::kSubmission);
}

// Gives the version that the job has gone back to, if it has.
std::optional<std::uint64_t> Cluster::put_deployment(Deployment next, bool rolls_back) {
  const Ref<Deployment> before = state_.deployment(next.id);
  const Ref<JobRecord> job = state_.job(next.job);
  for (auto& [name, rollout] : next.groups) {
    const bool is_released = before->holds(name) && !next.holds(name);
    if (rollout.promoted && !before->groups.at(name).promoted) promote_canaries(next, name);
    if (is_released || next.status == kPaused) rollout.owes_since.reset();
    if (is_released) forgive_outdated(*job, name);
  }
  const Ref<JobVersion> target = rolls_back ? rollback_target(*job, next) : nullptr;
  const DeploymentStatus status = state_.put(std::move(next))->status;
  if (status == kSuccessful) put_stability(*job, job->version, true);
  mark(job->serial, "deployment-watcher");
  if (target == nullptr) return std::nullopt;
  drop_slots(job->serial, [](const Slot&) { return false; });
  put_version(*job, target->spec, target->submission, "deployment-watcher", Origin::kRollback);
  return target->number;
}

void Cluster::promote_canaries(const Deployment& deployment, const std::string& group) {
  for (const Ref<Alloc>& old : state_.allocs_of(deployment.job)) {
    if (!old->trial.is_canary || old->trial.deployment != deployment.id || !old->wanted() ||
        old->slot.group != group)
      continue;
    Alloc alloc = *old;
    alloc.trial.is_canary = false;
    state_.put(std::move(alloc));
  }
}

// The new version is not to wait out a back-off that an old one earned.
void Cluster::forgive_outdated(const JobRecord& job, const std::string& group) {
  drop_slots(job.serial, [&](const Slot& slot) {
    const Refs<Alloc> allocs = state_.allocs_in(slot.key);
    return slot.key.group != group || (!allocs.empty() && allocs.back()->version == job.version);
  });
}

// Adds to the deployment's cause what comes of it. Null if there is no going back.
Ref<JobVersion> Cluster::rollback_target(const JobRecord& job, Deployment& failed) const {
  probe<"a rollback fails">(failed.is_rollback);
  if (failed.is_rollback) {
    failed.cause += " - this was a rollback, so it causes no other";
    return nullptr;
  }
  Ref<JobVersion> target = job.stable.empty() ? nullptr : state_.version(job.stable.back());
  if (target == nullptr) {
    failed.cause += " - no stable job version to auto revert to";
  } else if (target->spec == state_.version(job.version)->spec) {
    failed.cause += " - the stable job version has the same specification";
  } else if (const Status exists = check_scopes(target->spec); !exists) {
    failed.cause += " - the stable job version cannot run: " + exists.error().message;
  } else {
    failed.cause += fmt::format(" - rolling back to job version {}", target->number);
    return target;
  }
  return nullptr;
}

void Cluster::put_stability(JobRecord job, Serial version, bool is_stable) {
  std::erase_if(job.stable,
                [&](Serial each) { return each == version || state_.version(each) == nullptr; });
  if (is_stable) job.stable.insert(std::ranges::upper_bound(job.stable, version), version);
  state_.put(std::move(job));
}

Status Cluster::set_stability(const model::JobKey& key, std::uint64_t number, bool is_stable,
                              Instant now) {
  const Ref<JobVersion> version = TRY(kept_version(key, number));
  if (version->spec.stop && is_stable) return invalid("a stopped version cannot be stable");
  state_.begin_step(now);
  put_stability(*state_.job(key), version->serial, is_stable);
  return {};
}

void Cluster::put_verdict(Alloc alloc, bool is_healthy) {
  alloc.trial.is_healthy = is_healthy;
  alloc.trial.judged_at = state_.now();
  // It runs on until its back-off is over, and for good if its policy allows no other.
  if (!is_healthy && alloc.wanted() && alloc.yields == model::Yield::kNone) {
    const Ref<Slot> known = state_.slot(alloc.slot);
    Slot slot = known == nullptr ? Slot{.key = alloc.slot} : *known;
    if (charge_retry(slot, alloc)) state_.put(std::move(slot));
  }
  state_.put(std::move(alloc));
}

Result<Cluster::Turn> Cluster::promote_deployment(Uuid id, const Strings& groups, Instant now) {
  Deployment deployment = TRY(deployment_to("promote", id));
  const model::Job& spec = state_.version(deployment.version)->spec;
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
        ready_canaries(deployment, state_.allocs_of(deployment.job), *spec.find_group(name));
    if (ready < rollout.desired_canaries)
      return invalid("Task group {} has {}/{} healthy allocations", quote(name), ready,
                     rollout.desired_canaries);
    rollout.promoted = has_any = true;
  }
  if (!has_any) return invalid("no canaries to promote");
  state_.begin_step(now);
  return turn(std::move(deployment), false);
}

Result<Cluster::Turn> Cluster::pause_deployment(Uuid id, bool pauses, Instant now) {
  Deployment deployment = TRY(deployment_to(pauses ? "pause" : "resume", id));
  deployment.status = pauses ? kPaused : kRunning;
  state_.begin_step(now);
  return turn(std::move(deployment), false);
}

Result<Cluster::Turn> Cluster::fail_deployment(Uuid id, Instant now) {
  Deployment deployment = TRY(deployment_to("fail", id));
  state_.begin_step(now);
  return fail_now(std::move(deployment), "Deployment marked as failed");
}

Result<Cluster::Turn> Cluster::set_health(Uuid id, const std::map<Uuid, bool>& verdicts,
                                          Instant now) {
  Deployment deployment = TRY(deployment_to("set the health of allocations in a", id));
  if (verdicts.empty()) return invalid("must specify at least one healthy or unhealthy allocation");
  for (const auto& [each, is_healthy] : verdicts) {
    const Ref<Alloc> alloc = state_.alloc(each);
    if (alloc == nullptr || alloc->trial.deployment != id)
      return invalid("allocation {} is not part of this deployment", each.short_text());
    if (alloc->trial.is_healthy.value_or(is_healthy) != is_healthy)
      return invalid("allocation {} has been judged already", each.short_text());
  }
  state_.begin_step(now);
  bool fails = false;
  for (const auto& [each, is_healthy] : verdicts) {
    const Ref<Alloc> alloc = state_.alloc(each);
    if (!alloc->trial.is_healthy && !is_healthy) ++deployment.groups[alloc->slot.group].unhealthy;
    if (!alloc->trial.is_healthy) put_verdict(*alloc, is_healthy);
    fails = fails || !is_healthy;
  }
  return fails ? fail_now(std::move(deployment), "Failed due to unhealthy allocations")
               : turn(std::move(deployment), false);
}

Cluster::Turn Cluster::fail_now(Deployment deployment, std::string cause) {
  deployment.status = kFailed;
  deployment.cause = std::move(cause);
  const bool rolls_back = std::ranges::any_of(
      deployment.groups, [](const auto& entry) { return entry.second.auto_revert; });
  return turn(std::move(deployment), rolls_back);
}

Cluster::Turn Cluster::turn(Deployment next, bool rolls_back) {
  const Uuid eval = request_pass(*state_.job(next.job), "deployment-watcher").eval;
  return {eval, put_deployment(std::move(next), rolls_back)};
}

}  // namespace drover::cluster
