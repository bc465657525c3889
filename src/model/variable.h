#pragma once

#include "base/result.h"
#include "model/job.h"
#include "model/stamps.h"

namespace drover::model {

constexpr std::size_t kMaxVariableSize = 64U << 10U;  // Of its keys and values together.
constexpr std::string_view kJobsPath = "nomad/jobs";
constexpr std::size_t kMaxVariablePath = 128;

// In the clear. A server stores only a sealed form, and a node none.
struct Variable {
  std::string namespace_;
  std::string path;
  StringMap items{};
  Stamps stamps{};
  bool operator==(const Variable&) const = default;
};

Status check_variable(const Variable& variable);

// "nomad/jobs/ID". A launched job has its parent's.
std::string variables_path(const Job& job);
// The task's, its group's, its job's, and the one that all jobs share.
Strings own_paths(const Job& job, const Group& group, const Task& task);
// Its own paths, and any under its job's that is not another group's or task's.
bool may_read(const Job& job, const Group& group, const Task& task, std::string_view path);

}  // namespace drover::model
