#pragma once

#include "agent/api/types/job_sets.h"
#include "programs/cli/session.h"

namespace drover::cli {

// One incarnation of a job set. It can be asked about for a minute after it is deleted.
struct SetHandle {
  Session session;  // The session uses the set's namespace.
  std::string name;
  std::string uid;

  [[nodiscard]] std::string path(std::string_view rest = "") const;
  // Reads the set again at each change until `done` accepts it. Retries while the server is
  // unavailable.
  Result<types::JobSet> await(const std::function<bool(const types::JobSet& set)>& done);
};

// Finds the set whose name, or a unique prefix of it, is the first argument.
Result<SetHandle> find_set(const Invocation& invocation);
// Whether the set has completed, failed or been deleted, and all its members have ended.
bool is_over(const types::JobSet& set);

}  // namespace drover::cli
