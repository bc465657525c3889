#include "cluster/jobs/status.h"

#include <algorithm>

#include "base/check.h"

namespace drover::cluster {

Tally tally_of(const State& state, const JobRecord& job, std::string_view group) {
  const Tally* tally = lookup(state.tallies(job.serial), group);
  return tally == nullptr ? Tally{} : *tally;
}

int queued(const model::Job& spec, const model::Group& group, const Tally& tally) {
  if (spec.stop) return 0;
  return std::max(0, group.count - tally.wanted - tally.slots_succeeded - tally.slots_failed);
}

JobStatus status_of(const State& state, const JobRecord& job) {
  for (const auto& [group, tally] : state.tallies(job.serial)) {
    if (tally.starting + tally.running > 0) return JobStatus::kRunning;
  }
  const model::Job& spec = state.version(job.version)->spec;
  const bool waits = std::ranges::any_of(spec.task_groups, [&](const model::Group& group) {
    return queued(spec, group, tally_of(state, job, group.name)) > 0;
  });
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
    case EvalStatus::kPending: return "pending";
    case EvalStatus::kBlocked: return "blocked";
    case EvalStatus::kComplete: return "complete";
    case EvalStatus::kCanceled: return "canceled";
  }
  UNREACHABLE();
}

}  // namespace drover::cluster
