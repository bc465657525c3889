#pragma once

// A set's children and their members, as the records show them.

#include "core/cluster/kernel/state.h"
#include "model/catalog.h"

namespace drover::cluster {

enum class ChildState : std::uint8_t {
  kAbsent,      // It has yet to be made.
  kStale,       // Its run belongs to an earlier attempt of the set.
  kRestarting,  // The child restarts alone, without the rest of the set.
  kSuspended,
  kActive,
  kStopped,  // The child was stopped before it succeeded or failed.
  kSucceeded,
  kFailed,
};

struct Child {
  const model::ReplicatedJob* kind = nullptr;
  int index = 0;
  Ref<JobRecord> job{};  // `job` and `spec` are null while the child is absent.
  const model::Job* spec = nullptr;
  ChildState stance = ChildState::kAbsent;
  Part part{};
  Tally tally{};  // Of all its groups.

  [[nodiscard]] bool awaits_start() const { return stance <= ChildState::kSuspended; }
  [[nodiscard]] bool is_ready() const;
  [[nodiscard]] bool has_unplaced() const;
};

// Every child that the set has or will have, in the order of its replicated jobs.
std::vector<Child> children_in(const State& state, const SetRecord& set);

// How many of a replicated job's children are in each state, in the current attempt.
struct Census {
  int ready = 0;
  int active = 0;
  int succeeded = 0;
  int failed = 0;
  int suspended = 0;
  int finished = 0;  // Those that have succeeded, and whose members have all ended.
};
std::map<std::string, Census> census_of(const SetRecord& set, const std::vector<Child>& children);

// Whether it is a child that runs, or that its set would start again.
bool has_more_to_do(const State& state, const JobRecord& job);

// The set that has this name for a child, made or not; null if none has.
Ref<SetRecord> owner_of(const State& state, const model::JobKey& job);

// Null if the set has no coordinator, or that job has not been made.
Ref<JobRecord> coordinators_job(const State& state, const SetRecord& set);
// Requires: the allocation is a member of a set.
bool is_coordinator(const State& state, const Alloc& alloc);
// The coordinator's allocation. Null unless it was placed in the current attempt, and is still
// there or has succeeded.
Ref<Alloc> coordinator_of(const State& state, const SetRecord& set);
// The coordinator's job, if this job's members must wait for it to be placed; otherwise null.
Ref<JobRecord> awaited_coordinator(const State& state, const JobRecord& job);

bool has_host_name(const Alloc& alloc, const model::JobSet& set);
std::vector<model::Roster> rosters_of(const State& state, const SetRecord& set);

// Where the other members reach it.
model::Address address_of_member(const State& state, const Alloc& alloc);

}  // namespace drover::cluster
