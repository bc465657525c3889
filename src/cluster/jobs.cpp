// Requests about jobs.

#include <algorithm>
#include <limits>

#include "cluster/cluster.h"
#include "cluster/placement/feasibility.h"

namespace drover::cluster {
namespace {

// Submitting a job again retries what failed. What succeeded runs again only if its work changed,
// or if the job was stopped in between.
std::function<bool(const Slot&)> settled_after(const model::Job& old, const model::Job& next) {
  Counts kept;  // By group, how many slots carry over.
  for (const model::Group& group : next.task_groups) {
    if (!old.stop && next.is_batch() && same_work(old, next, group.name))
      kept[group.name] = group.count;
  }
  return [kept = std::move(kept)](const Slot& slot) {
    const int* count = lookup(kept, slot.group);
    return slot.succeeded && count != nullptr && slot.index < *count;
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

}  // namespace

Result<Cluster::Receipt> Cluster::register_job(model::Job spec,
                                               std::optional<Submission> submission,
                                               std::optional<Index> check_index, Instant now) {
  state_.begin_step(now);
  const Ref<JobRecord> job = state_.job(spec.key());
  const Ref<JobVersion> current = job == nullptr ? nullptr : state_.version(job->version);
  if (check_index) TRY(check_modify_index(current.get(), *check_index));
  if (current == nullptr) return put_version(job, std::move(spec), std::move(submission));
  if (current->spec.type != spec.type) {
    return invalid("cannot update job from type {} to {}", quote(current->spec.type),
                   quote(spec.type));
  }
  const auto still_settled = settled_after(current->spec, spec);
  for (const Ref<Slot>& slot : state_.slots_of(job->serial)) {
    if (!still_settled(*slot)) state_.erase(slot);
  }
  if (current->spec == spec) return open_eval(*job, "job-register");
  return put_version(job, std::move(spec), std::move(submission));
}

Result<Cluster::Receipt> Cluster::revert_job(const model::JobKey& key, std::uint64_t version,
                                             std::optional<std::uint64_t> check_version,
                                             Instant now) {
  const Ref<JobRecord> job = state_.job(key);
  if (job == nullptr) return not_found("job not found");
  Refs<JobVersion> versions = state_.versions_of(job->serial);
  versions.resize(std::min(versions.size(), kVersionsKept));
  const std::uint64_t current = versions.front()->number;
  if (check_version && *check_version != current) {
    return invalid("Current job has version {}; enforcing version {}", current, *check_version);
  }
  if (version == current) return invalid("can't revert to current version");
  const auto target = std::ranges::find(versions, version, &JobVersion::number);
  if (target == versions.end())
    return not_found("job {} at version {} not found", quote(key.id), version);
  return register_job((*target)->spec, (*target)->submission, std::nullopt, now);
}

Cluster::Receipt Cluster::stop_job(const model::JobKey& key, model::Urgency urgency, bool purge,
                                   Instant now) {
  state_.begin_step(now);
  Receipt receipt;
  // Purged incarnations too: their tasks may still be stopping, and this is how to hurry them.
  for (const Ref<JobRecord>& old : state_.incarnations(key)) {
    if (old->purged && urgency <= old->urgency) continue;
    const Ref<JobVersion> current = state_.version(old->version);
    JobRecord job = *old;
    job.urgency = current->spec.stop ? std::max(job.urgency, urgency) : urgency;
    job.purged = job.purged || purge;
    const Ref<JobRecord> updated = state_.put(std::move(job));
    model::Job stopped = current->spec;
    stopped.stop = true;
    receipt = current->spec.stop ? open_eval(*updated, "job-deregister")
                                 : put_version(updated, std::move(stopped), current->submission);
  }
  return receipt;
}

Result<Cluster::Receipt> Cluster::stop_alloc(Uuid id, model::Urgency urgency, Instant now) {
  state_.begin_step(now);
  const Ref<Alloc> alloc = state_.alloc(id);
  if (alloc == nullptr) return not_found("alloc not found");
  if (!alloc->ended()) {
    order_stop(*alloc, model::Cause::kAllocStop, urgency);
  } else if (const Ref<Slot> slot = state_.slot(alloc->job, alloc->group, alloc->index)) {
    if (!slot->succeeded) state_.erase(slot);
  }
  return open_eval(*state_.job(alloc->job), "alloc-stop");
}

Cluster::Receipt Cluster::put_version(const Ref<JobRecord>& old, model::Job spec,
                                      std::optional<Submission> submission) {
  JobRecord job =
      old != nullptr ? *old : JobRecord{.serial = state_.reserve_serial(), .key = spec.key()};
  const bool stops = spec.stop;
  if (!stops) job.urgency = model::Urgency::kGraceful;
  job.version =
      state_
          .put(JobVersion{.id = Uuid::generate(random_),
                          .job = job.serial,
                          .number = old == nullptr ? 0 : state_.version(old->version)->number + 1,
                          .spec = std::move(spec),
                          .submission = std::move(submission)})
          ->serial;
  const Ref<JobRecord> stored = state_.put(std::move(job));
  prune_versions(stored->serial);
  return open_eval(*stored, stops ? "job-deregister" : "job-register");
}

Cluster::Receipt Cluster::open_eval(const JobRecord& job, std::string trigger) {
  const Index modified = state_.version(job.version)->stamps.create_index;
  const Ref<Eval> eval = state_.put(Eval{.id = Uuid::generate(random_),
                                         .job = job.serial,
                                         .job_modify_index = modified,
                                         .triggered_by = std::move(trigger)});
  mark(job.serial);
  return {eval->id, modified};
}

void Cluster::prune_versions(Serial job) {
  const Refs<JobVersion> versions = state_.versions_of(job);
  if (versions.size() <= kVersionsKept) return;
  std::set<Serial> in_use;
  for (const Ref<Alloc>& alloc : state_.allocs_of(job)) in_use.insert(alloc->version);
  for (std::size_t i = kVersionsKept; i < versions.size(); ++i) {
    if (!in_use.contains(versions[i]->serial)) state_.erase(versions[i]);
  }
}

Plan Cluster::dry_run(const model::Job& spec) const {
  PlanInput input{state_, connected_, spec, 0, 0, {}, std::numeric_limits<std::size_t>::max()};
  if (const Ref<JobRecord> job = state_.job(spec.key())) {
    const Ref<JobVersion> current = state_.version(job->version);
    input.job = job->serial;
    input.version = current->spec == spec ? current->serial : 0;
    input.still_settled = settled_after(current->spec, spec);
  }
  Random random = random_;
  return make_plan(input, random);
}

Strings Cluster::grace_warnings(const model::Job& spec) const {
  Strings warnings;
  for (const model::Group& group : spec.task_groups) {
    const Duration longest =
        std::ranges::max(group.tasks, {}, &model::Task::kill_timeout).kill_timeout;
    const model::Node* strictest = nullptr;
    state_.scan_nodes({}, [&](const Ref<NodeRecord>& record) {
      const Duration to_beat = strictest == nullptr ? longest : strictest->max_kill_timeout;
      if (record->node.max_kill_timeout < to_beat && is_eligible(record->node, spec, group)) {
        strictest = &record->node;
      }
      return true;
    });
    if (strictest == nullptr) continue;
    for (const model::Task& task : group.tasks) {
      const model::Grace grace = model::grace_for(task.kill_timeout, strictest->max_kill_timeout);
      if (grace.set_by != model::Limit::kMaxKillTimeout) continue;
      warnings.push_back(fmt::format(
          "Task {} in group {} has kill_timeout {}, but node {} will kill it after {}. To allow "
          "the full time, raise max_kill_timeout in that agent's client block.",
          quote(task.name), quote(group.name), format_duration(task.kill_timeout),
          quote(strictest->name), format_duration(grace.length)));
    }
  }
  return warnings;
}

}  // namespace drover::cluster
