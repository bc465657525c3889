#pragma once

// Parts of the output that several commands share.

#include "programs/cli/session.h"

namespace drover::cli {

bool has_ended(const Json& alloc);
bool launches_jobs(const Json& job);
void print_jobs(const Json& jobs, bool with_namespace);
std::string job_status_cell(const Json& job);
std::string taints_cell(const Json& node);
void print_nodes(const Json& nodes, bool verbose);
void print_map(std::string_view title, const Json& map);
void print_allocs(const Json& allocs, bool verbose);
void print_evals(std::string_view title, const Json& evals, bool verbose);
// From the FailedTGAllocs of an evaluation or a plan.
void print_placement_failures(const Json& owner, bool verbose, std::string_view margin = "");
// As in "29s from now", for an evaluation that waits for its time.
std::string wait_cell(const Json& eval);
// From an answer of /v1/why. With `most`, the rest is only counted.
void print_reasons(const Json& why, std::size_t most = -1);
// What a job, a node or a zone waits for, if anything, but for what usually passes in a moment.
Status print_waits(Session& session, const std::string& kind, const std::string& id,
                   bool with_starts = false);
void print_warnings(const Json& reply);
void print_job_diff(const Json& diff, bool verbose);  // In job_diff.cpp.

}  // namespace drover::cli
