#pragma once

// Parts of the output that several commands share.

#include "agent/api/types/allocs.h"
#include "agent/api/types/evals.h"
#include "agent/api/types/nodes.h"
#include "programs/cli/session.h"

namespace drover::cli {

bool launches_jobs(const model::Job& job);
void print_jobs(const std::vector<types::JobStub>& jobs, bool with_namespace);
std::string job_status_cell(const types::JobStatus& status, bool is_stopped);
std::string taints_cell(const types::NodeStub& node);
void print_nodes(const std::vector<types::NodeStub>& nodes, bool verbose);
void print_map(std::string_view title, const StringMap& map);
void print_allocs(const std::vector<types::AllocationStub>& allocs, bool verbose,
                  std::string_view title = "Allocations");
void print_evals(std::string_view title, const std::vector<types::Evaluation>& evals, bool verbose);

void print_placement_failures(const types::PlacementFailures& failures, bool verbose,
                              std::string_view margin = "");
// As in "29s from now", for an evaluation that waits for its time.
std::string wait_cell(const types::Evaluation& eval);
// Prints at most `most` reasons, and only counts the rest.
void print_reasons(std::span<const types::Reason> reasons, std::size_t most = -1);
// Prints what a job, a node or a zone is waiting for, leaving out waits that usually end in a
// moment.
Status print_waits(Session& session, const std::string& kind, const std::string& id,
                   bool with_starts = false);
void print_warnings(const std::string& warnings);
void print_job_diff(const formats::Diff& diff, bool verbose);  // In job_diff.cpp.

}  // namespace drover::cli
