#pragma once

#include "formats/agent_config.h"

namespace drover::agent {

// Finds what makes a configuration unusable on any machine.
Status check(const formats::AgentConfig& config, bool dev);

// Does what a start would, short of listening and writing. Returns what only this machine lacks,
// since a file is often checked on another than its own.
Result<Strings> validate(formats::AgentConfig config);

void warn_of_meaningless(const formats::AgentConfig& config);

}  // namespace drover::agent
