#pragma once

#include "programs/cli/session.h"

namespace drover::cli {

// Follows the evaluation with this id, or only names it under -detach. If it has a deployment, the
// deployment decides the exit code. Otherwise the code is 2 if an allocation could not be placed.
ExitCode monitor(Session& session, const std::string& id, const Invocation& invocation);

}  // namespace drover::cli
