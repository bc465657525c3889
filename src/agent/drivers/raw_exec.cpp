#include "agent/drivers/raw_exec.h"

#include "formats/free_form.h"

namespace drover::client {

Result<TaskSetup> RawExec::setup(const model::Task& task, const Json& config) const {
  Strings denied = formats::texts_at(config, "denied_envvars");
  denied.insert(denied.end(), plugin_.denied_envvars.begin(), plugin_.denied_envvars.end());
  return setup_for(View::kMachine, task.user, denied);
}

Result<shim::Launch> RawExec::prepare(const Start& start, const Json& config, Limits limits) {
  limits.pids = TRY(pids_limit_of(config, plugin_.pids_limit));
  return launch_for(start, config, limits, start.folder.alloc_dir() / start.folder.own());
}

}  // namespace drover::client
