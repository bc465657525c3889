#include "agent/drivers/raw_exec.h"

#include "agent/drivers/task/names.h"
#include "formats/drivers/raw_exec.h"

namespace drover::client {

StringMap RawExec::attributes() const { return {{"driver.raw_exec", "1"}}; }

Result<TaskSetup> RawExec::setup(const model::Task& task, const Json& shaped) const {
  Strings denied = formats::RawExecConfig::read(shaped).denied_envvars;
  denied.insert(denied.end(), plugin_.denied_envvars.begin(), plugin_.denied_envvars.end());
  return setup_for(View::kMachine, task.user, denied);
}

Result<shim::Launch> RawExec::prepare(const Start& start, const Json& shaped, Limits limits) {
  const auto config = formats::RawExecConfig::read(shaped);
  limits.pids = TRY(pids_limit_of(config.pids_limit, plugin_.pids_limit));
  shim::Launch launch =
      launch_for(start, config, limits, start.folder.alloc_dir() / start.folder.own());
  launch.numbers.oom_score_adj = config.oom_score_adj;
  // Mounts of its own would hide the task's mounts from the machine, so it has them only on
  // request.
  if (const model::Network& network = start.group.network();
      network.dns || !network.hostname.empty())
    TRY(add_names(start, launch));
  return launch;
}

}  // namespace drover::client
