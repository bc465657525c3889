#pragma once

#include "agent/api/api.h"
#include "formats/agent_config.h"

namespace drover::agent {

// `drain_on_shutdown`: has a server drain the agent's own node, and calls `done` when that is
// complete. It gives up if the drain cannot begin, or some time after its deadline.
void drain_self(api::Agent& agent, const formats::AgentConfig::DrainOnShutdown& settings,
                net::Callback done);

}  // namespace drover::agent
