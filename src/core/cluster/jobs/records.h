// The records of jobs: their versions, their slots and their evaluations.
#pragma once
#include "core/cluster/kernel/record.h"
#include "core/cluster/sets/records.h"

namespace drover::cluster {

// A request to scale a group. One with no count only leaves a note, as an autoscaler does.
struct ScaleEvent {
  std::string group;
  Instant time{};
  int previous_count = 0;
  std::optional<int> count;
  std::string message;
  bool error = false;
  RawJson meta;
  Uuid eval;
  Index index = 0;
};

// A name for a version. keeps-data: a tagged version is kept, and so is its job.
struct VersionTag {
  Serial version = 0;
  std::string name;
  std::string description;
  Instant time{};
};

// When a group's scaling policy last changed. An autoscaler reads the policy anew when this does.
struct PolicyChange {
  std::string group;
  Index index = 0;
};

// One incarnation of a job. After a purge, the same name makes a new one.
struct JobRecord {
  Serial serial = 0;
  Stamps stamps;
  model::JobKey key;
  bool is_system = false;
  Serial version = 0;
  Serial run_since = 0;  // The first version after its last stop.
  // The urgency of the job's stop, if it is stopped.
  model::Urgency urgency = model::Urgency::kGraceful;
  bool purged = false;                   // Hidden, and kept only for its allocations' sake.
  std::vector<ScaleEvent> scale_events;  // The latest few, oldest first.
  // launch-once: every launch up to this time has been made or skipped. It only advances.
  Instant launched_until{};
  std::vector<Serial> stable{};  // The versions that are marked stable, oldest first.
  model::Cause stop_cause = model::Cause::kJobStop;
  Serial set = 0;  // The job set whose child it is, if any.
  Part part{};
  std::vector<VersionTag> tags{};
  std::vector<PolicyChange> policy_changes{};
};

// The file that a job version came from.
struct Submission {
  std::string source;
  std::string format;
  StringMap variable_flags;
  std::string variables;
};

// The groups that the children of one launcher or job set have in common, stored once.
struct SharedGroups {
  Serial serial = 0;
  Stamps stamps;
  SharedList<model::Group> groups;
};

struct JobVersion {
  Serial serial = 0;
  Stamps stamps;
  Uuid id;
  Serial job = 0;
  std::uint64_t number = 0;
  model::Job spec;
  std::optional<Submission> submission;
  // If set, the stored row omits the groups, which are in that SharedGroups record.
  Serial shared_groups = 0;
};

enum class Standing : std::uint8_t {
  kSucceeded,
  kFailed,    // Final, since the `reschedule` policy allows no more retries.
  kRetrying,  // The slot may be refilled from the time of its latest Retry.
};

// A slot whose allocation ended by itself. It outlives that allocation, so that collection can
// neither make finished work run again nor reset a back-off.
struct Slot {
  Serial serial = 0;
  Stamps stamps;
  SlotKey key;
  Standing standing = Standing::kSucceeded;
  std::vector<model::Retry> retries;  // Oldest first.
  int failures = 0;                   // Pod failures that count towards `backoffLimitPerIndex`.
};

struct Rejection {
  Uuid node_id;
  std::string node_name;
  std::string node_class;
  std::string reason;
  bool operator==(const Rejection&) const = default;
};

// Why some of a group's allocations have no node.
struct PlacementFailure {
  std::string group;
  int unplaced = 0;
  int nodes_in_pool = 0;
  Counts available;  // By datacenter.
  Counts filtered;   // Node counts, by the rule that the nodes broke.
  Counts exhausted;  // Node counts, by the resource that the nodes lacked.
  Counts classes_filtered;
  Counts classes_exhausted;
  std::vector<Rejection> nodes;  // The nearest misses first.
  bool operator==(const PlacementFailure&) const = default;
};

enum class EvalStatus : std::uint8_t { kPending, kDelayed, kBlocked, kComplete, kCanceled };

// The record of a scheduling pass. No work depends on one.
struct Eval {
  Serial serial = 0;
  Stamps stamps;
  Uuid id;
  Serial job = 0;
  Index job_modify_index = 0;
  std::string triggered_by;
  EvalStatus status = EvalStatus::kPending;
  std::optional<Instant> wait_until;
  Uuid previous;
  Uuid blocked;
  std::vector<PlacementFailure> failures;
  Uuid deployment{};  // The deployment that a client watching this evaluation should watch next.

  [[nodiscard]] bool is_open() const { return status < EvalStatus::kComplete; }
};

inline Links links_of(const JobRecord& job) {
  return {Topic::kJobs,
          job.serial,
          {reference_to<JobVersion>(job.version), reference_to<SetRecord>(job.set)}};
}
inline Links links_of(const JobVersion& version) {
  return {Topic::kJobs, version.job, {reference_to<SharedGroups>(version.shared_groups)}};
}
inline Links links_of(const SharedGroups&) { return {Topic::kJobs}; }
inline Links links_of(const Slot& slot) { return {Topic::kJobs, slot.key.job}; }
inline Links links_of(const Eval& eval) { return {Topic::kEvals, eval.job}; }

}  // namespace drover::cluster
