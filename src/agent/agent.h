#pragma once

#include <functional>

#include "formats/agent_config.h"

namespace drover::agent {

// Runs a server, a client or both, and the HTTP API, until SIGINT, SIGTERM or SIGUSR2.
//
// A durable agent then leaves its tasks running, for the next one to adopt. A `dev` agent stops
// them (at once, on a second signal) and deletes its temporary folder.
// At SIGHUP, `read_config` is called again, for the certificates and the log's settings.
using ReadConfig = std::function<Result<formats::AgentConfig>()>;
Status run(const ReadConfig& read_config, bool dev);

}  // namespace drover::agent
