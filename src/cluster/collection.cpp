// Deletes records that have come to an end. Slots stay with their job, so this changes no decision.

#include "cluster/cluster.h"
#include "cluster/jobs/status.h"

namespace drover::cluster {

void Cluster::collect_garbage(Instant now) {
  state_.begin_step(now);
  Refs<JobRecord> jobs;
  state_.scan_jobs({}, [&](const Ref<JobRecord>& job) {
    jobs.push_back(job);
    return true;
  });
  for (const Ref<JobRecord>& job : jobs) collect_job(job);
}

void Cluster::collect_job(const Ref<JobRecord>& job) {
  const Ref<JobVersion> current = state_.version(job->version);
  // A service that failed is still wanted, so it stays in view until it is stopped.
  const bool over = (current->spec.stop || current->spec.is_batch()) &&
                    status_of(state_, *job) == JobStatus::kDead;
  std::set<Uuid> evals_in_use;
  for (const Ref<Alloc>& alloc : state_.allocs_of(job->serial)) {
    if (alloc->ended()) {
      state_.erase(alloc);
      to_tell_[alloc->node].insert(alloc->id);
    } else {
      evals_in_use.insert(alloc->eval);
    }
  }
  for (const Ref<Eval>& eval : state_.evals_of(job->serial)) {
    const bool open = eval->status == EvalStatus::kPending || eval->status == EvalStatus::kBlocked;
    if (over || (!open && !evals_in_use.contains(eval->id))) state_.erase(eval);
  }
  if (!over) {
    prune_versions(job->serial);
    return;
  }
  for (const Ref<Slot>& slot : state_.slots_of(job->serial)) state_.erase(slot);
  for (const Ref<JobVersion>& version : state_.versions_of(job->serial)) state_.erase(version);
  state_.erase(job);
}

}  // namespace drover::cluster
