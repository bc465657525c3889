#pragma once

#include "agent/api/types/allocs.h"
#include "programs/cli/session.h"

namespace drover::cli {

// A job or a job set.
struct LogSource {
  std::string path;  // The API path under which the allocations are listed.
  StringMap query;
  bool (*is_over)(const Json& owner);
  std::string (*label)(const types::AllocationStub& alloc);
};

// Prints the output of all the source's tasks, each line labelled. Returns 1 if a log could not be
// read.
ExitCode print_merged_logs(Session& session, const LogSource& source, const Invocation& invocation);
Flags log_flags(std::string_view until);
// Refuses a -group or -task that the job or set lacks, since such a filter would print nothing.
Status check_log_filters(std::string_view owner, const Strings& groups, const Strings& tasks,
                         const Invocation& invocation);

}  // namespace drover::cli
