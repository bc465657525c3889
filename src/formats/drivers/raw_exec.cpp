#include "formats/drivers/raw_exec.h"

#include "formats/drivers/typed_config.h"

namespace drover::formats {
namespace {

void check_raw_exec(const Json& shaped, const model::Group&, const model::Place& place) {
  const RawExecConfig config = RawExecConfig::read(shaped);
  check_work_dir(config.work_dir, place);
  check_oom_score(config.oom_score_adj, place);
  check_amount(config.pids_limit, "pids_limit", place);
}

}  // namespace

RawExecConfig RawExecConfig::read(const Json& shaped) {
  return {read_config<ProcessConfig>(shaped), read_config<RawExecOptions>(shaped)};
}

DriverTraits raw_exec_traits() {
  Schema keys = keys_of_config<ProcessConfig, RawExecOptions>();
  key_named(keys, "command").is_required = true;
  for (const char* name : {"cgroup_v1_override", "cgroup_v2_override"})
    keys.push_back(
        anything(name).refused(fmt::format("{} is not supported: the shim owns the cgroup", name)));
  return {.name = "raw_exec",
          .isolation = Isolation::kNone,
          .is_built = true,
          .task_keys = std::move(keys),
          .plugin_keys = {flag("enabled"), texts("denied_envvars"), whole("pids_limit"),
                          flag("no_cgroups").not_yet(), text("denied_host_uids").not_yet(),
                          text("denied_host_gids").not_yet()},
          .check = check_raw_exec};
}

}  // namespace drover::formats
