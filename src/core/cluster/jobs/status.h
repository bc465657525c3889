#pragma once
#include "core/cluster/kernel/state.h"

// A job's status and summary are derived from its allocations and slots, and never stored.

namespace drover::cluster {

enum class JobStatus : std::uint8_t { kPending, kRunning, kDead };

JobStatus status_of(const State& state, const JobRecord& job);
std::string_view name_of(JobStatus status);
std::string_view name_of(EvalStatus status);

constexpr std::size_t kVersionsKept = 6;
// The versions that can be listed and reverted to, newest first: the latest few, and the last
// stable one.
Refs<JobVersion> kept_versions(const State& state, const JobRecord& job);

bool has_unended(const State& state, const JobRecord& job);
Tally tally_of(const State& state, const JobRecord& job, std::string_view group);
// How many of the group's slots have neither a holder nor an outcome.
int queued(const State& state, const JobRecord& job, const model::Group& group);

}  // namespace drover::cluster
