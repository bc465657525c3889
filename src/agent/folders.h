#pragma once

#include <vector>

#include "formats/agent_config.h"
#include "io/os/files.h"

namespace drover::agent {

// Where an agent keeps its files. No path has a link in it.
struct Folders {
  os::Path data;
  os::Path allocs;
  os::Path client;
  os::Path server;
  std::vector<os::Fd> locks{};

  // Makes those that the configuration puts outside `data_dir`, and locks them against other
  // agents.
  static Result<Folders> claim(const formats::AgentConfig& config, const os::Path& data_dir);
};

}  // namespace drover::agent
