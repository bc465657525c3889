#pragma once

// Parts of the output that several commands share.

#include "cli/session.h"

namespace drover::cli {

bool has_ended(const Json& alloc);
void print_allocs(const Json& allocs, bool verbose);
void print_evals(std::string_view title, const Json& evals, bool verbose);
// From the FailedTGAllocs of an evaluation or a plan.
void print_placement_failures(const Json& owner, std::string_view margin = "");
void print_warnings(const Json& reply);
void print_job_diff(const Json& diff, bool verbose);

// Follows the evaluation that `reply` names, or only names it under -detach. Exits 2 if some
// allocation could not be placed.
ExitCode monitor(Session& session, const Json& reply, const Invocation& invocation);

}  // namespace drover::cli
