#include "core/cluster/jobs/status.h"

#include <algorithm>

#include "base/check.h"

namespace drover::cluster {

Refs<JobVersion> kept_versions(const State& state, const JobRecord& job) {
  Refs<JobVersion> kept = state.versions_of(job.serial, kVersionsKept);
  const auto keep = [&](Serial serial) {
    const Ref<JobVersion> version = state.version(serial);
    if (version != nullptr && std::ranges::count(kept, version) == 0) kept.push_back(version);
  };
  if (!job.stable.empty()) keep(job.stable.back());
  for (const VersionTag& tag : job.tags) keep(tag.version);
  std::ranges::sort(kept, std::greater(), &JobVersion::number);
  return kept;
}

bool has_unended(const State& state, const JobRecord& job) {
  return std::ranges::any_of(state.tallies(job.serial),
                             [](const auto& group) { return group.second.unended() > 0; });
}

Tally tally_of(const State& state, const JobRecord& job, std::string_view group) {
  const Tally* tally = lookup(state.tallies(job.serial), group);
  return tally == nullptr ? Tally{} : *tally;
}

int queued(const State& state, const JobRecord& job, const model::Group& group) {
  if (const model::Job& spec = state.version(job.version)->spec; spec.stop || spec.is_parent())
    return 0;
  if (!job.is_system) {
    const Tally tally = tally_of(state, job, group.name);
    return std::max(0, group.count - tally.wanted - tally.slots_succeeded - tally.slots_failed);
  }
  // How many slots a system job has is known only to its last pass.
  for (const Ref<Eval>& eval : state.evals_with(EvalStatus::kBlocked, job.serial)) {
    const auto failure = std::ranges::find(eval->failures, group.name, &PlacementFailure::group);
    if (failure != eval->failures.end()) return failure->unplaced;
  }
  return 0;
}

JobStatus status_of(const State& state, const JobRecord& job) {
  if (has_unended(state, job)) return JobStatus::kRunning;
  const model::Job& spec = state.version(job.version)->spec;
  if (spec.stop) return JobStatus::kDead;
  if (spec.is_parent()) return JobStatus::kRunning;
  const bool waits = std::ranges::any_of(spec.task_groups,
                                         [&](const model::Group& group) {
                                           return queued(state, job, group) > 0;
                                         }) ||
                     (job.is_system && !state.evals_with(EvalStatus::kPending, job.serial).empty());
  return waits ? JobStatus::kPending : JobStatus::kDead;
}

std::string_view name_of(JobStatus status) {
  switch (status) {
    case JobStatus::kPending: return "pending";
    case JobStatus::kRunning: return "running";
    case JobStatus::kDead: return "dead";
  }
  UNREACHABLE();
}

std::string_view name_of(EvalStatus status) {
  switch (status) {
    case EvalStatus::kPending:
    case EvalStatus::kDelayed: return "pending";
    case EvalStatus::kBlocked: return "blocked";
    case EvalStatus::kComplete: return "complete";
    case EvalStatus::kCanceled: return "canceled";
  }
  UNREACHABLE();
}

}  // namespace drover::cluster
