#include "core/cluster/jobs/requests.h"

#include "base/ordering.h"
#include "core/cluster/allocs/ends.h"
#include "core/cluster/allocs/outbox.h"
#include "core/cluster/allocs/stops.h"
#include "core/cluster/deployments/changes.h"
#include "core/cluster/disruption/budgets.h"
#include "core/cluster/jobs/admission.h"
#include "core/cluster/jobs/status.h"
#include "core/cluster/networks/peers.h"
#include "core/cluster/sets/members.h"
#include "core/cluster/sets/requests.h"
#include "model/validate.h"

namespace drover::cluster {
namespace {

constexpr std::size_t kScaleEventsKept = 20;

Status check_modify_index(const JobVersion* current, Index wanted) {
  const std::string prefix = fmt::format("Enforcing job modify index {}", wanted);
  if (current == nullptr) return wanted == 0 ? Status() : invalid("{}: job does not exist", prefix);
  if (wanted == 0) return invalid("{}: job already exists", prefix);
  if (wanted == current->stamps.create_index) return {};
  return invalid("{}: job exists with conflicting job modify index: {}", prefix,
                 current->stamps.create_index);
}

Status check_counts(const model::Job& spec, const model::Group& scaled) {
  model::Problems problems;
  model::validate_count(scaled, spec, model::Place(problems));
  if (!problems.empty()) return invalid("{}", problems[0].message);
  std::int64_t total = 0;
  for (const model::Group& group : spec.task_groups) total += group.count;
  if (total <= model::kMaxCount) return {};
  return invalid("the groups' total count exceeds the limit of {}", model::kMaxCount);
}

// Lets a slot that has not succeeded be filled now. A set's child keeps its slots, for their
// counts.
void reopen_slot(Cluster& cluster, const Slot& waiting) {
  const State& state = cluster.state();
  if (waiting.standing == Standing::kSucceeded) return;
  if (state.job(waiting.key.job)->set == 0) {
    cluster.erase(state.slot(waiting.key));
  } else if (waiting.standing == Standing::kRetrying) {
    Slot slot = waiting;
    slot.retries.back().at = std::min(slot.retries.back().at, cluster.now());
    cluster.put(std::move(slot));
  }
}

}  // namespace

Result<Receipt> register_job(Cluster& cluster, model::Job spec,
                             std::optional<Submission> submission, std::optional<Index> check_index,
                             Instant now) {
  const State& state = cluster.state();
  TRY(check_takes_jobs(cluster));
  TRY(check_scopes(state, spec));
  TRY(check_mapped_ports(cluster, spec));
  TRY(check_kind(state, spec, now));
  cluster.begin_step(now);
  const Ref<JobRecord> job = state.job(spec.key());
  const Ref<JobVersion> current = job == nullptr ? nullptr : state.version(job->version);
  if (check_index) TRY(check_modify_index(current.get(), *check_index));
  if (current == nullptr)
    return create_job(cluster, std::move(spec), std::move(submission), "job-register");
  drop_slots(cluster, job->serial, settled_after(current->spec, spec));
  if (current->spec != spec)
    return put_version(cluster, *job, std::move(spec), std::move(submission), "job-register");
  retry_deployment(cluster, *job);
  return request_pass(cluster, *job, "job-register");
}

Result<Receipt> revert_job(Cluster& cluster, const model::JobKey& key, std::uint64_t version,
                           std::optional<std::uint64_t> check_version, Instant now) {
  const State& state = cluster.state();
  const Ref<JobRecord> job = state.job(key);
  if (job == nullptr) return not_found("job not found");
  const std::uint64_t current = state.version(job->version)->number;
  if (check_version && *check_version != current) {
    return invalid("Current job has version {}; enforcing version {}", current, *check_version);
  }
  if (version == current) return invalid("can't revert to current version");
  const Ref<JobVersion> target = TRY(kept_version(state, key, version));
  return register_job(cluster, target->spec, target->submission, std::nullopt, now);
}

Result<Receipt> scale_job(Cluster& cluster, const model::JobKey& key, ScaleEvent event,
                          std::optional<Index> check_index, Instant now) {
  const State& state = cluster.state();
  TRY(check_takes_jobs(cluster));
  if (state.job(key) == nullptr) return not_found("job not found");
  TRY(check_unowned(state, key));
  JobRecord job = *state.job(key);
  const Ref<JobVersion> current = state.version(job.version);
  if (check_index) TRY(check_modify_index(current.get(), *check_index));
  model::Job spec = current->spec;
  const auto group = std::ranges::find(spec.task_groups.edit(), event.group, &model::Group::name);
  if (group == spec.task_groups.end())
    return invalid("task group {} specified for scaling does not exist in job", quote(event.group));
  event.time = now;
  event.previous_count = std::exchange(group->count, event.count.value_or(group->count));
  TRY(check_counts(spec, *group));
  cluster.begin_step(now);
  Receipt receipt{{}, current->stamps.create_index};
  if (event.count) {
    drop_slots(cluster, job.serial, [&](const Slot& slot) {
      return slot.key.group != event.group || slot.key.index < *event.count;
    });
    receipt = *event.count == event.previous_count
                  ? request_pass(cluster, job, "job-scaling")
                  : put_version(cluster, job, std::move(spec), std::nullopt, "job-scaling",
                                Origin::kScaling);
    job = *state.job(job.serial);
  }
  event.eval = receipt.eval;
  event.index = cluster.put(JobRecord(job))->stamps.modify_index;
  keep_latest(job.scale_events, kScaleEventsKept, std::move(event));
  cluster.put(std::move(job));
  return receipt;
}

Receipt stop_job(Cluster& cluster, const model::JobKey& key, model::Urgency urgency, bool purge,
                 Instant now) {
  const State& state = cluster.state();
  cluster.begin_step(now);
  Receipt receipt;
  // Purged incarnations are included, so that a user can hurry tasks that are still stopping.
  for (const Ref<JobRecord>& old : state.incarnations(key)) {
    if (old->purged && urgency <= old->urgency) continue;
    JobRecord job = *old;
    const bool was_stopped = state.version(job.version)->spec.stop;
    if (!was_stopped) job.stop_cause = model::Cause::kJobStop;
    const bool only_hurries =
        was_stopped && !purge && urgency > model::Urgency::kGraceful && has_unended(state, job);
    if (!only_hurries && has_more_to_do(state, job))
      job.part.ruling = Ruling{false, std::string(kStoppedByUser), "A user has stopped it", now};

    receipt = put_stop(cluster, std::move(job), urgency, purge);
    if (purge) release_disks(cluster, state.allocs_of(old->serial));
  }
  return receipt;
}

Result<Receipt> evaluate_job(Cluster& cluster, const model::JobKey& key, bool retry_now,
                             Instant now) {
  const State& state = cluster.state();
  const Ref<JobRecord> job = state.job(key);
  if (job == nullptr) return not_found("job not found");
  if (state.version(job->version)->spec.is_parent())
    return invalid("can't evaluate a periodic or parameterized job");
  cluster.begin_step(now);
  for (const Ref<Slot>& slot : retry_now ? state.slots_of(job->serial) : Refs<Slot>{})
    reopen_slot(cluster, *slot);
  if (retry_now) retry_deployment(cluster, *job);
  return request_pass(cluster, *job, "job-register");
}

Result<Receipt> stop_alloc(Cluster& cluster, Uuid id, model::Urgency urgency, Instant now) {
  const State& state = cluster.state();
  cluster.begin_step(now);
  const Ref<Alloc> alloc = state.alloc(id);
  if (alloc == nullptr) return not_found("alloc not found");
  if (!alloc->ended()) {
    order_stop(cluster, *alloc, model::Cause::kAllocStop, urgency);
  } else if (const Ref<Slot> slot = state.slot(alloc->slot)) {
    reopen_slot(cluster, *slot);
  }
  // A lost allocation's node may have returned, and still be stopping it.
  if (alloc->ended_as(model::Outcome::kLost) && urgency == model::Urgency::kNow)
    tell(cluster, alloc->node, id, OrderKind::kHurry);
  return request_pass(cluster, *state.job(alloc->slot.job), "alloc-stop");
}

Status check_budget(const State& state, Uuid id, Instant now) {
  const Ref<Alloc> alloc = state.alloc(id);
  Budgets budgets(state, now);
  if (alloc == nullptr || !alloc->wanted() || budgets.allows(*alloc)) return {};
  return fail(Error::Code::kConflict, "its disruption budget needs {} healthy, and has {}",
              budgets.of(*alloc)->needed, budgets.of(*alloc)->healthy);
}

}  // namespace drover::cluster
