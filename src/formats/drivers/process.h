#pragma once

#include "base/describe.h"
#include "base/text.h"

namespace drover::formats {

// The keys of every driver that runs a plain process.
struct ProcessConfig {
  std::string command;
  Strings args;
  std::string work_dir;
  std::int64_t pids_limit = 0;
};
DESCRIBE(ProcessConfig, command, args, work_dir, pids_limit)

}  // namespace drover::formats
