#pragma once

#include "agent/api/types/allocs.h"
#include "agent/api/types/deployments.h"
#include "programs/cli/session.h"

namespace drover::cli {

void print_deployments(const std::vector<types::Deployment>& deployments, bool verbose);
void print_deployment(std::string_view title, const types::Deployment& deployment, bool verbose);

// Prints a deployment's progress and obstacles until it ends, and then follows any rollback that it
// causes. Returns 0 only if this deployment succeeds. It survives a restart of the server.
ExitCode follow_deployment(Session& session, const std::string& id);

// The last thing that went wrong with one of the allocation's tasks.
std::optional<std::string> trouble_of(const types::AllocationStub& alloc);

}  // namespace drover::cli
