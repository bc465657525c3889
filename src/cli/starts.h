#pragma once

#include "cli/session.h"

namespace drover::cli {

// Prints the pulls and downloads of the allocations that an evaluation has placed, until their
// tasks have started. Returns 1 at a start that fails. A job with nothing of the kind is not
// followed.
ExitCode follow_starts(Session& session, const Json& job, const std::string& eval);

}  // namespace drover::cli
