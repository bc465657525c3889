#pragma once

#include "formats/agent_config.h"
#include "model/problem.h"

namespace drover::formats {

// Validates the settings of an agent's networks. `place` is the whole configuration's.
void check_network_settings(const AgentConfig& config, const model::Place& place);

}  // namespace drover::formats
