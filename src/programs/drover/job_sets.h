#pragma once

#include "agent/api/types/job_sets.h"
#include "programs/cli/session.h"

namespace drover::cli {

// One incarnation of a job set. It can be asked about for a minute after it is deleted.
struct SetHandle {
  Session session;  // In its namespace.
  std::string name;
  std::string uid;

  [[nodiscard]] std::string path(std::string_view rest = "") const;
  // Reads it again at each change until `done` accepts it, and rides out a server's absence.
  Result<types::JobSet> await(const std::function<bool(const types::JobSet& set)>& done);
};

// By the name or unique prefix that is the first argument.
Result<SetHandle> find_set(const Invocation& invocation);
// It has its verdict or is deleted, and its members have all ended.
bool is_over(const types::JobSet& set);

}  // namespace drover::cli
