#pragma once

#include "model/job.h"
#include "model/problem.h"

namespace drover::model {

constexpr int kMaxCount = 100'000;  // Allocations of one job.
constexpr std::size_t kMaxGroups = 1'000;
constexpr std::size_t kMaxTasks = 100;  // In one group.
constexpr std::size_t kMaxTasksInJob = 10'000;
constexpr std::size_t kMaxSystemGroups = 20;  // Each group of a system job runs on every node.
// Constraints and affinities. A group counts its tasks' and its job's too.
constexpr std::size_t kMaxRules = 1'000;
constexpr std::size_t kMaxRulesInJob = 10'000;
constexpr std::size_t kMaxRegexpRules = 1'000;
constexpr std::size_t kMaxRuleSize = 64U << 10U;
constexpr std::size_t kMaxSpreads =
    16;  // Per group, counting its job's spreads and `distinct_property` constraints.
constexpr std::size_t kMaxDatacenters = 1'000;
// Limits the size, outside its groups, of a job that is copied for each launch or replica.
constexpr std::size_t kMaxCopiedSize = 64U << 10U;
constexpr std::size_t kMaxPorts = 1'000;
constexpr std::size_t kMaxServices = 100;
constexpr std::size_t kMaxChecks = 1'000;
constexpr int kMaxCores = 4'096;  // Of one task.
constexpr std::size_t kMaxNameLength = 128;
// Longer than any real wait, and short enough that sums of waits cannot overflow.
constexpr Duration kLongestWait = 24h * 3650;

// HCL takes a bare number as nanoseconds, which its author never meant.
constexpr bool lacks_unit(Duration wait) { return wait > 0s && wait < 1ms; }

// Notes every problem that it finds. Where Nomad has the same rule, the wording is Nomad's.
void validate(const Job& job, const Place& place);

// Settings that are accepted, and will not do what their author hopes.
Strings warnings_for(const Job& job);
Strings warnings_about_identities(const Task& task);

// validate_size.cpp
// False, with a problem noted, if the job has more of something than a server can afford to check.
bool validate_size(const Job& job, const Place& place);
void validate_copied_size(const Job& job, const Place& place);

// The parts of validate().
void validate_launches(const Job& job, const Place& place);
void validate_task(const Task& task, const Group& group, const Place& place);
void validate_task_storage(const Task& task, const Group& group, const Place& place);
void validate_credentials(const Task& task, const Place& place);
void validate_signal(const std::string& name, std::string_view key, const Place& place);
void validate_networks(const Group& group, const Place& place);
void validate_services(const Group& group, const Place& place);
void validate_volumes(const Group& group, const Place& place);
void validate_destination(const std::string& destination, const Place& place);
void validate_policies(const Group& group, const Job& job, const Place& place);
void validate_restart(const RestartPolicy& policy, const Place& place);
void validate_constraints(const std::vector<Constraint>& constraints, const Place& place);
void validate_preferences(const std::vector<Affinity>& affinities,
                          const std::vector<Spread>& spreads, const Job& job, const Place& place);
void validate_count(const Group& group, const Job& job, const Place& place);
void validate_counts(const Job& job, const Place& place);
void validate_wait(Duration wait, std::string_view key, std::string_view name, const Place& place);
void validate_name(std::string_view name, std::string_view kind, const Place& place);

}  // namespace drover::model
