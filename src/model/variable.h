#pragma once

#include "base/result.h"
#include "model/job.h"
#include "model/stamps.h"

namespace drover::model {

struct Workload;

constexpr std::size_t kMaxVariableSize = 64U << 10U;  // Of its keys and values together.
constexpr std::string_view kJobsPath = "nomad/jobs";
constexpr std::size_t kMaxVariablePath = 128;

// A variable in plaintext. A server stores only the encrypted form, and a node stores none.
struct Variable {
  std::string namespace_;
  std::string path;
  StringMap items{};
  Stamps stamps{};
  bool operator==(const Variable&) const = default;
};

Status check_variable(const Variable& variable);

// Returns "nomad/jobs/ID". A launched job uses its parent's path.
std::string variables_path(const Job& job);
// The variable paths of the task, its group and its job, and the one that all jobs share.
Strings own_paths(const Workload& task);
// A task may read its own paths, and any path under its job's that does not belong to another group
// or task.
bool may_read(const Job& job, const Group& group, const Task& task, std::string_view path);

Workload workload_of(const Job& job, std::string group, std::string task);

}  // namespace drover::model
