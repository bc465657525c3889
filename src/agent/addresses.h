#pragma once

#include "formats/agent_config.h"

namespace drover::agent {

// Replaces the go-sockaddr templates and host names in the settings that say where to listen. An
// error is kInvalid if no machine could take the setting, and kUnavailable if this one cannot.
Status resolve_addresses(formats::AgentConfig& config);

}  // namespace drover::agent
