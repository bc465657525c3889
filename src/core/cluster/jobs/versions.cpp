#include "core/cluster/jobs/versions.h"

#include "base/check.h"
#include "core/cluster/deployments/changes.h"
#include "core/cluster/jobs/evals.h"
#include "core/cluster/jobs/status.h"
#include "core/cluster/jobs/wakeups.h"
#include "formats/job_changes.h"

namespace drover::cluster {
namespace {

// A stop switches a job's policies off.
void note_policy_changes(JobRecord& job, const JobVersion* old, const JobVersion& next) {
  const std::vector<PolicyChange> before = std::exchange(job.policy_changes, {});
  for (const model::Group& group : next.spec.task_groups) {
    if (!group.scaling) continue;
    const model::Group* was = old == nullptr ? nullptr : old->spec.find_group(group.name);
    const auto known = std::ranges::find(before, group.name, &PolicyChange::group);
    if (was == nullptr || was->scaling != group.scaling || old->spec.stop != next.spec.stop) {
      job.policy_changes.push_back({group.name, next.stamps.create_index});
    } else if (known != before.end()) {
      job.policy_changes.push_back(*known);
    }
  }
}

}  // namespace

Receipt create_job(Cluster& cluster, model::Job spec, std::optional<Submission> submission,
                   std::string_view trigger) {
  JobRecord job{
      .serial = cluster.reserve_serial(), .key = spec.key(), .is_system = spec.is_system()};
  return put_version(cluster, std::move(job), std::move(spec), std::move(submission), trigger);
}

Receipt put_version(Cluster& cluster, JobRecord job, model::Job spec,
                    std::optional<Submission> submission, std::string_view trigger, Origin origin) {
  const State& state = cluster.state();
  CHECK(job.serial != 0 && job.key == spec.key());
  const Ref<JobVersion> old = state.version(job.version);
  Ref<SharedGroups> shared = state.shared_groups(spec.task_groups);
  const bool is_copy = !spec.parent_id.empty() || spec.job_set;
  if (is_copy && shared == nullptr) shared = cluster.put(SharedGroups{.groups = spec.task_groups});
  const Ref<JobVersion> version =
      cluster.put(JobVersion{.id = Uuid::generate(cluster.random()),
                             .job = job.serial,
                             .number = old == nullptr ? 0 : old->number + 1,
                             .spec = std::move(spec),
                             .submission = std::move(submission),
                             .shared_groups = is_copy ? shared->serial : 0});
  job.version = version->serial;
  note_policy_changes(job, old.get(), *version);
  if (!version->spec.stop) job.urgency = model::Urgency::kGraceful;
  if (old != nullptr && (old->spec.stop || old->spec.job_set != version->spec.job_set))
    job.run_since = version->serial;
  // A schedule owes nothing for the time before it was in force.
  if (version->spec.periodic &&
      (old == nullptr || old->spec.stop || old->spec.periodic != version->spec.periodic))
    job.launched_until = std::max(job.launched_until, cluster.now());
  const Ref<JobRecord> stored = cluster.put(std::move(job));
  begin_deployment(cluster, *version, origin);
  prune_versions(cluster, stored->serial,
                 4 * kVersionsKept);  // The collector deletes any older versions.
  return request_pass(cluster, *stored, trigger);
}

Receipt put_stop(Cluster& cluster, JobRecord job, model::Urgency urgency, bool purge) {
  const Ref<JobVersion> current = cluster.state().version(job.version);
  job.urgency = current->spec.stop ? std::max(job.urgency, urgency) : urgency;
  job.purged = job.purged || purge;
  if (current->spec.stop)
    return request_pass(cluster, *cluster.put(std::move(job)), "job-deregister");
  model::Job stopped = current->spec;
  stopped.stop = true;
  return put_version(cluster, std::move(job), std::move(stopped), current->submission,
                     "job-deregister");
}

Receipt request_pass(Cluster& cluster, const JobRecord& job, std::string_view trigger) {
  const Ref<JobVersion> version = cluster.state().version(job.version);
  wake_job(cluster, job.serial, "queued-allocs");
  return {version->spec.is_parent() ? Uuid{} : open_eval(cluster, job, trigger)->id,
          version->stamps.create_index};
}

Result<Ref<JobVersion>> kept_version(const State& state, const model::JobKey& key,
                                     std::uint64_t number) {
  const Ref<JobRecord> job = state.job(key);
  if (job == nullptr) return not_found("job not found");
  const Refs<JobVersion> versions = kept_versions(state, *job);
  const auto found = std::ranges::find(versions, number, &JobVersion::number);
  if (found == versions.end())
    return not_found("job {} at version {} not found", quote(key.id), number);
  return *found;
}

std::function<bool(const Slot&)> settled_after(const model::Job& old, const model::Job& next) {
  Counts kept;  // By group, how many slots carry over.
  for (const model::Group& group : next.task_groups) {
    if (!old.stop && next.is_batch() && formats::same_work(old, next, group.name))
      kept[group.name] = group.count;
  }
  return [kept = std::move(kept)](const Slot& slot) {
    const int* count = lookup(kept, slot.key.group);
    return slot.standing == Standing::kSucceeded && count != nullptr && slot.key.index < *count;
  };
}

void drop_slots(Cluster& cluster, Serial job, const std::function<bool(const Slot&)>& keep) {
  for (const Ref<Slot>& slot : cluster.state().slots_of(job)) {
    if (!keep(*slot)) cluster.erase(slot);
  }
}

void prune_versions(Cluster& cluster, Serial job, std::size_t newest) {
  const State& state = cluster.state();
  const Refs<JobVersion> versions = state.versions_of(job, newest);
  if (versions.size() <= kVersionsKept) return;
  const Refs<JobVersion> kept = kept_versions(state, *state.job(job));
  for (const Ref<JobVersion>& version : versions) {
    if (!state.has_allocs(*version) && std::ranges::count(kept, version) == 0)
      erase_version(cluster, version);
  }
}

void erase_version(Cluster& cluster, const Ref<JobVersion>& version) {
  const State& state = cluster.state();
  cluster.erase(version);
  const Ref<SharedGroups> shared = state.shared_groups(version->spec.task_groups);
  if (shared != nullptr && !state.is_in_use(*shared)) cluster.erase(shared);
}

}  // namespace drover::cluster
