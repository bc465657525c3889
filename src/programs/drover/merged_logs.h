#pragma once

#include "agent/api/types/allocs.h"
#include "programs/cli/session.h"

namespace drover::cli {

// A job or a job set.
struct LogSource {
  std::string path;  // Its allocations are below this.
  StringMap query;
  bool (*is_over)(const Json& owner);
  std::string (*label)(const types::AllocationStub& alloc);
};

// Prints the output of all its tasks, each line labelled. 1 if some log could not be read.
ExitCode print_merged_logs(Session& session, const LogSource& source, const Invocation& invocation);
Flags log_flags(std::string_view until);
// Refuses a -group or -task that its owner lacks, which would print nothing.
Status check_log_filters(std::string_view owner, const Strings& groups, const Strings& tasks,
                         const Invocation& invocation);

}  // namespace drover::cli
