#pragma once

#include "base/result.h"
#include "model/job.h"
#include "model/problem.h"

namespace drover::formats {

struct RawExecConfig {
  std::string command;
  Strings args;
  std::string work_dir;
  int oom_score_adj = 0;
  Strings denied_envvars;
};

// Requires: check_driver_config() found nothing wrong with the task.
RawExecConfig read_raw_exec_config(const model::Task& task);

// Checks the keys of the drivers that come with Nomad, and the values of `raw_exec`'s.
void check_driver_config(const model::Task& task, const model::Place& place);

}  // namespace drover::formats
