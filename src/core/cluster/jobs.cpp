// Requests about jobs.

#include <algorithm>
#include <limits>

#include "base/ordering.h"
#include "core/cluster/cluster.h"
#include "core/cluster/deployments/proposal.h"
#include "core/cluster/jobs/status.h"
#include "core/cluster/placement/feasibility.h"
#include "model/validate.h"

namespace drover::cluster {
namespace {

constexpr std::size_t kScaleEventsKept = 20;

// Submitting a job again retries what failed. What succeeded runs again only if its work changed,
// or if the job was stopped in between.
std::function<bool(const Slot&)> settled_after(const model::Job& old, const model::Job& next) {
  Counts kept;  // By group, how many slots carry over.
  for (const model::Group& group : next.task_groups) {
    if (!old.stop && next.is_batch() && same_work(old, next, group.name))
      kept[group.name] = group.count;
  }
  return [kept = std::move(kept)](const Slot& slot) {
    const int* count = lookup(kept, slot.key.group);
    return slot.standing == Standing::kSucceeded && count != nullptr && slot.key.index < *count;
  };
}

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

}  // namespace

Status Cluster::check_open() const {
  if (!scheduler_config().reject_job_registration) return {};
  return fail(Error::Code::kForbidden,
              "job registration and scaling are disabled by the scheduler configuration");
}

Result<Cluster::Receipt> Cluster::register_job(model::Job spec,
                                               std::optional<Submission> submission,
                                               std::optional<Index> check_index, Instant now) {
  TRY(check_open());
  TRY(check_scopes(spec));
  TRY(check_kind(spec, now));
  state_.begin_step(now);
  const Ref<JobRecord> job = state_.job(spec.key());
  const Ref<JobVersion> current = job == nullptr ? nullptr : state_.version(job->version);
  if (check_index) TRY(check_modify_index(current.get(), *check_index));
  if (current == nullptr) return create_job(std::move(spec), std::move(submission), "job-register");
  drop_slots(job->serial, settled_after(current->spec, spec));
  if (current->spec != spec)
    return put_version(*job, std::move(spec), std::move(submission), "job-register");
  retry_deployment(*job);
  return request_pass(*job, "job-register");
}

Result<Cluster::Receipt> Cluster::scale_job(const model::JobKey& key, ScaleEvent event,
                                            std::optional<Index> check_index, Instant now) {
  TRY(check_open());
  if (state_.job(key) == nullptr) return not_found("job not found");
  TRY(check_unowned(key));
  JobRecord job = *state_.job(key);
  const Ref<JobVersion> current = state_.version(job.version);
  if (check_index) TRY(check_modify_index(current.get(), *check_index));
  model::Job spec = current->spec;
  const auto group = std::ranges::find(spec.task_groups.edit(), event.group, &model::Group::name);
  if (group == spec.task_groups.end())
    return invalid("task group {} specified for scaling does not exist in job", quote(event.group));
  event.time = now;
  event.previous_count = std::exchange(group->count, event.count.value_or(group->count));
  TRY(check_counts(spec, *group));
  state_.begin_step(now);
  Receipt receipt{{}, current->stamps.create_index};
  if (event.count) {
    drop_slots(job.serial, [&](const Slot& slot) {
      return slot.key.group != event.group || slot.key.index < *event.count;
    });
    receipt = *event.count == event.previous_count ? request_pass(job, "job-scaling")
                                                   : put_version(job, std::move(spec), std::nullopt,
                                                                 "job-scaling", Origin::kScaling);
    job = *state_.job(job.serial);
  }
  event.eval = receipt.eval;
  keep_latest(job.scale_events, kScaleEventsKept, std::move(event));
  state_.put(std::move(job));
  return receipt;
}

Result<Cluster::Receipt> Cluster::evaluate_job(const model::JobKey& key, bool retry_now,
                                               Instant now) {
  const Ref<JobRecord> job = state_.job(key);
  if (job == nullptr) return not_found("job not found");
  if (state_.version(job->version)->spec.is_parent())
    return invalid("can't evaluate a periodic or parameterized job");
  state_.begin_step(now);
  for (const Ref<Slot>& slot : retry_now ? state_.slots_of(job->serial) : Refs<Slot>{})
    reopen(*slot);
  if (retry_now) retry_deployment(*job);
  return request_pass(*job, "job-register");
}

Result<Ref<JobVersion>> Cluster::kept_version(const model::JobKey& key,
                                              std::uint64_t number) const {
  const Ref<JobRecord> job = state_.job(key);
  if (job == nullptr) return not_found("job not found");
  const Refs<JobVersion> versions = kept_versions(state_, *job);
  const auto found = std::ranges::find(versions, number, &JobVersion::number);
  if (found == versions.end())
    return not_found("job {} at version {} not found", quote(key.id), number);
  return *found;
}

Result<Cluster::Receipt> Cluster::revert_job(const model::JobKey& key, std::uint64_t version,
                                             std::optional<std::uint64_t> check_version,
                                             Instant now) {
  const Ref<JobRecord> job = state_.job(key);
  if (job == nullptr) return not_found("job not found");
  const std::uint64_t current = state_.version(job->version)->number;
  if (check_version && *check_version != current) {
    return invalid("Current job has version {}; enforcing version {}", current, *check_version);
  }
  if (version == current) return invalid("can't revert to current version");
  const Ref<JobVersion> target = TRY(kept_version(key, version));
  return register_job(target->spec, target->submission, std::nullopt, now);
}

Cluster::Receipt Cluster::stop_job(const model::JobKey& key, model::Urgency urgency, bool purge,
                                   Instant now) {
  state_.begin_step(now);
  Receipt receipt;
  // Purged incarnations too: their tasks may still be stopping, and this is how to hurry them.
  for (const Ref<JobRecord>& old : state_.incarnations(key)) {
    if (old->purged && urgency <= old->urgency) continue;
    JobRecord job = *old;
    const bool was_stopped = state_.version(job.version)->spec.stop;
    if (!was_stopped) job.stop_cause = model::Cause::kJobStop;
    const bool only_hurries =
        was_stopped && !purge && urgency > model::Urgency::kGraceful && has_unended(state_, job);
    if (!only_hurries && has_more_to_do(state_, job))
      job.part.ruling = Ruling{false, std::string(kStoppedByUser), "A user has stopped it", now};
    if (job.set != 0) mark_set(job.set);
    receipt = put_stop(std::move(job), urgency, purge);
    if (purge) release_disks(state_.allocs_of(old->serial));
  }
  return receipt;
}

Cluster::Receipt Cluster::put_stop(JobRecord job, model::Urgency urgency, bool purge) {
  const Ref<JobVersion> current = state_.version(job.version);
  job.urgency = current->spec.stop ? std::max(job.urgency, urgency) : urgency;
  job.purged = job.purged || purge;
  if (current->spec.stop) return request_pass(*state_.put(std::move(job)), "job-deregister");
  model::Job stopped = current->spec;
  stopped.stop = true;
  return put_version(std::move(job), std::move(stopped), current->submission, "job-deregister");
}

// Lets a slot that has not succeeded be filled now. A set's child keeps its slots, for their
// counts.
void Cluster::reopen(const Slot& waiting) {
  if (waiting.standing == Standing::kSucceeded) return;
  if (state_.job(waiting.key.job)->set == 0) {
    state_.erase(state_.slot(waiting.key));
  } else if (waiting.standing == Standing::kRetrying) {
    Slot slot = waiting;
    slot.retries.back().at = std::min(slot.retries.back().at, state_.now());
    state_.put(std::move(slot));
  }
}

Result<Cluster::Receipt> Cluster::stop_alloc(Uuid id, model::Urgency urgency, Instant now) {
  state_.begin_step(now);
  const Ref<Alloc> alloc = state_.alloc(id);
  if (alloc == nullptr) return not_found("alloc not found");
  if (!alloc->ended()) {
    order_stop(*alloc, model::Cause::kAllocStop, urgency);
  } else if (const Ref<Slot> slot = state_.slot(alloc->slot)) {
    reopen(*slot);
  }
  // Its node may have returned, and be stopping it.
  if (alloc->ended_as(model::Outcome::kLost) && urgency == model::Urgency::kNow)
    tell(alloc->node, id, Word::kHurry);
  return request_pass(*state_.job(alloc->slot.job), "alloc-stop");
}

Cluster::Receipt Cluster::create_job(model::Job spec, std::optional<Submission> submission,
                                     std::string_view trigger) {
  JobRecord job{
      .serial = state_.reserve_serial(), .key = spec.key(), .is_system = spec.is_system()};
  return put_version(std::move(job), std::move(spec), std::move(submission), trigger);
}

Cluster::Receipt Cluster::put_version(JobRecord job, model::Job spec,
                                      std::optional<Submission> submission,
                                      std::string_view trigger, Origin origin) {
  const Ref<JobVersion> old = state_.version(job.version);
  Ref<SharedGroups> shared = state_.shared_groups(spec.task_groups);
  const bool is_copy = !spec.parent_id.empty() || spec.job_set;
  if (is_copy && shared == nullptr) shared = state_.put(SharedGroups{.groups = spec.task_groups});
  const Ref<JobVersion> version =
      state_.put(JobVersion{.id = Uuid::generate(random_),
                            .job = job.serial,
                            .number = old == nullptr ? 0 : old->number + 1,
                            .spec = std::move(spec),
                            .submission = std::move(submission),
                            .shared_groups = is_copy ? shared->serial : 0});
  job.version = version->serial;
  if (!version->spec.stop) job.urgency = model::Urgency::kGraceful;
  if (old != nullptr && (old->spec.stop || old->spec.job_set != version->spec.job_set))
    job.run_since = version->serial;
  // A schedule owes nothing for the time before it was in force.
  if (version->spec.periodic &&
      (old == nullptr || old->spec.stop || old->spec.periodic != version->spec.periodic))
    job.launched_until = std::max(job.launched_until, state_.now());
  const Ref<JobRecord> stored = state_.put(std::move(job));
  begin_deployment(*version, origin);
  prune_versions(stored->serial, 4 * kVersionsKept);  // Collection sees to any that are older.
  return request_pass(*stored, trigger);
}

Cluster::Receipt Cluster::request_pass(const JobRecord& job, std::string_view trigger) {
  const Ref<JobVersion> version = state_.version(job.version);
  mark(job.serial, "queued-allocs");
  return {version->spec.is_parent() ? Uuid{} : open_eval(job, trigger)->id,
          version->stamps.create_index};
}

void Cluster::drop_slots(Serial job, const std::function<bool(const Slot&)>& keep) {
  for (const Ref<Slot>& slot : state_.slots_of(job)) {
    if (!keep(*slot)) state_.erase(slot);
  }
}

void Cluster::prune_versions(Serial job, std::size_t newest) {
  const Refs<JobVersion> versions = state_.versions_of(job, newest);
  if (versions.size() <= kVersionsKept) return;
  const Refs<JobVersion> kept = kept_versions(state_, *state_.job(job));
  for (const Ref<JobVersion>& version : versions) {
    if (!state_.has_allocs(*version) && std::ranges::count(kept, version) == 0)
      erase_version(version);
  }
}

void Cluster::erase_version(const Ref<JobVersion>& version) {
  state_.erase(version);
  const Ref<SharedGroups> shared = state_.shared_groups(version->spec.task_groups);
  if (shared != nullptr && !state_.is_in_use(*shared)) state_.erase(shared);
}

std::optional<Plan> Cluster::quick_dry_run(const model::Job& spec, Instant now) const {
  constexpr std::size_t kMostChanges = 2000;
  if (!prepare_rules(state_.sites(), spec)) return std::nullopt;
  Plan plan = dry_run(spec, now, kMostChanges);
  return plan.is_cut_short ? std::nullopt : std::optional(std::move(plan));
}

Plan Cluster::dry_run(const model::Job& spec, Instant now, std::size_t limit) const {
  PlanInput input{state_, scheduler_config(), spec, 0,       0,    {},
                  now,    patient_until_,     now,  nullptr, limit};
  if (const Ref<JobRecord> job = state_.job(spec.key())) {
    const Ref<JobVersion> current = state_.version(job->version);
    input.job = job->serial;
    input.version = current->spec == spec ? current->serial : 0;
    input.still_counts = settled_after(current->spec, spec);
    if (input.version != 0) input.deployment = state_.deployment_of(job->serial);
  }
  Random random = random_;
  if (input.version == 0 ||
      (input.deployment != nullptr && input.deployment->status == DeploymentStatus::kFailed)) {
    std::optional<Deployment> proposed =
        propose_deployment(state_, input.job, spec, Origin::kSubmission);
    if (proposed) proposed->id = Uuid::generate(random);
    input.deployment = proposed ? std::make_shared<const Deployment>(*proposed) : nullptr;
  }
  return make_plan(input, random);
}

}  // namespace drover::cluster
