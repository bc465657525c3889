#pragma once

// Batch jobs that start, fail and finish as one. The words are Kubernetes JobSet's.

#include "model/job.h"
#include "model/problem.h"

namespace drover::model {

constexpr std::size_t kMaxReplicatedJobs = 100;
constexpr int kMaxChildren = 10'000;
constexpr int kMaxMembers = 100'000;      // Members that run at once.
constexpr int kMaxRanks = 1'000'000;      // Members that run over the set's whole life.
constexpr int kMaxNamedMembers = 20'000;  // In a hosts file.
// A gang is placed in one step, which blocks the server's thread.
constexpr int kMaxGangMembers = 16'384;

struct Dependency {
  std::string name;
  bool must_complete = false;  // Otherwise it must only be ready.
  bool operator==(const Dependency&) const = default;
};

struct ReplicatedJob {
  std::string name;
  std::string group_name;
  int replicas = 1;
  std::vector<Dependency> depends_on;
  // A node meta key. Each child gets the nodes with one value of this key to itself.
  std::string exclusive_key;
  Job job;  // Each child is a copy.
  bool operator==(const ReplicatedJob&) const = default;
};

enum class FailureAction : std::uint8_t {
  kFailJobSet,
  kRestartJobSet,
  kRestartJobSetAndIgnoreMaxRestarts,
  kRestartJob,
  kRestartJobAndIgnoreMaxRestarts,
};
const Strings& failure_action_names();  // In the order of FailureAction.

// Each list that is empty matches all.
struct FailureRule {
  std::string name;
  FailureAction action = FailureAction::kRestartJobSet;
  Strings reasons{};
  Strings message_patterns{};
  Strings targets{};
  bool operator==(const FailureRule&) const = default;
};

struct FailurePolicy {
  int max_restarts = 0;
  std::vector<FailureRule> rules;
  bool operator==(const FailurePolicy&) const = default;
};

struct Coordinator {
  std::string replicated_job;
  int job_index = 0;
  int pod_index = 0;
  bool operator==(const Coordinator&) const = default;
};

struct JobSet {
  JobKey key;
  std::vector<ReplicatedJob> replicated_jobs;
  bool needs_any = false;  // Whether one success target is enough. Otherwise all must succeed.
  Strings success_targets;
  std::optional<FailurePolicy> failure_policy;
  bool starts_in_order = false;
  bool is_gang = false;
  std::optional<Coordinator> coordinator;
  std::string subdomain;
  bool has_host_names = false;
  bool names_unready = true;
  std::optional<Duration> ttl;
  std::optional<bool> suspend;  // If unset, an existing set keeps its suspension state.
  RawJson manifest;             // Its `metadata` and `spec`, to be shown.

  [[nodiscard]] const ReplicatedJob* find(std::string_view name) const;
  [[nodiscard]] std::string child_name(const ReplicatedJob& kind, int index) const;
  [[nodiscard]] bool has_child_named(std::string_view id) const;
  // The replicated job's declared dependencies, or those that `starts_in_order` implies.
  [[nodiscard]] std::vector<Dependency> dependencies_of(const ReplicatedJob& kind) const;
  // The role of the first child, in the first attempt.
  [[nodiscard]] Role role_of(const ReplicatedJob& kind) const;
  // Requires: `first` is role_of(kind), with the attempt and the uid filled in.
  [[nodiscard]] Job child(const ReplicatedJob& kind, Role first, int index) const;
  bool operator==(const JobSet&) const = default;
};

// How many members a job has in all, and at once.
int members_of(const Job& job);
int width_of(const Job& job);
int width_of(const Group& group);
// A member's number within its job. The numbering continues from one group to the next.
int member_number(const Job& job, std::string_view group, int index);

// Validates a job set. The paths of the problems are those of a manifest.
void validate(const JobSet& set, const Place& place);
// Whether a set that exists may become `next`.
Status check_change(const JobSet& old, const JobSet& next, bool is_suspended);
// A set that was stored while pods had their node's network keeps it, and its manifest can still be
// applied again.
void keep_host_networks(const JobSet& old, JobSet& next);
bool is_dns_label(std::string_view name);

}  // namespace drover::model
