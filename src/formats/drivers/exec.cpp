#include "formats/drivers/exec.h"

#include "formats/drivers/capabilities.h"
#include "formats/drivers/typed_config.h"

namespace drover::formats {
namespace {

void check_mode(const std::string& mode, std::string_view key, const model::Place& place) {
  place.require(mode.empty() || mode == "private" || mode == "host" || is_left_for_run_time(mode),
                key, R"({} must be "private" or "host")", key);
}

void check_exec(const Json& shaped, const model::Group&, const model::Place& place) {
  const ExecConfig config = ExecConfig::read(shaped);
  check_work_dir(config.work_dir, place);
  check_amount(config.pids_limit, "pids_limit", place);
  check_capabilities(config.cap_add, "cap_add", place);
  check_capabilities(config.cap_drop, "cap_drop", place);
  check_mode(config.pid_mode, "pid_mode", place);
  check_mode(config.ipc_mode, "ipc_mode", place);
}

}  // namespace

ExecConfig ExecConfig::read(const Json& shaped) {
  return {read_config<ProcessConfig>(shaped), read_config<ExecOptions>(shaped)};
}

DriverTraits exec_traits() {
  Schema keys = keys_of_config<ProcessConfig, ExecOptions>();
  key_named(keys, "command").is_required = true;
  return {.name = "exec",
          .is_built = true,
          .is_on_by_default = true,
          .checks_user_by_default = true,
          .task_keys = std::move(keys),
          .plugin_keys = {texts("allow_caps"), text("default_pid_mode"), text("default_ipc_mode"),
                          whole("pids_limit"), flag("no_pivot_root").not_yet(),
                          text("denied_host_uids").not_yet(), text("denied_host_gids").not_yet()},
          .check = check_exec};
}

}  // namespace drover::formats
