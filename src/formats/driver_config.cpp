#include "formats/driver_config.h"

#include <algorithm>

#include "base/json.h"

namespace drover::formats {
namespace {

const StringMap& known_keys() {
  static const StringMap kKeys{
      {"raw_exec",
       "command args work_dir oom_score_adj denied_envvars cgroup_v1_override cgroup_v2_override"},
      {"exec", "command args work_dir pid_mode ipc_mode cap_add cap_drop"},
      {"java",
       "class class_path jar_path jvm_options args work_dir pid_mode ipc_mode cap_add cap_drop"},
      {"qemu",
       "image_path drive_interface accelerator emulator machine_type graceful_shutdown "
       "guest_agent port_map args"},
      {"docker",
       "image advertise_ipv6_address args auth auth_soft_fail cap_add cap_drop cgroupns command "
       "container_exists_attempts cpu_cfs_period cpu_hard_limit cpuset_cpus devices dns_options "
       "dns_search_domains dns_servers entrypoint extra_hosts force_pull group_add healthchecks "
       "hostname image_pull_timeout init interactive ipc_mode ipv4_address ipv6_address isolation "
       "labels load logging mac_address memory_hard_limit mount mounts network_aliases "
       "network_mode oom_score_adj pid_mode pids_limit port_map ports privileged readonly_rootfs "
       "runtime security_opt shm_size storage_opt sysctl tty ulimit userns_mode uts_mode "
       "volume_driver volumes work_dir"}};
  return kKeys;
}

std::size_t depth_of(const Json& json) {
  std::size_t deepest = 0;
  for (const Json& item : items_of(json)) deepest = std::max(deepest, depth_of(item));
  if (json.is_object()) {
    for (const auto& member : json.get_object())
      deepest = std::max(deepest, depth_of(member.value()));
  }
  return deepest + 1;
}

// Numbers and bools convert to text, as they do in HCL.
bool is_text(const Json& json) {
  return json.is_primitive() && !json.is_null() &&
         to_display_text(json).find('\0') == std::string::npos;
}

Strings texts_at(const Json& config, std::string_view key) {
  Strings texts;
  for (const Json& item : items_at(config, key)) texts.push_back(to_display_text(item));
  return texts;
}

std::optional<int> oom_score(const Json& config) {
  const Json& value = at(config, "oom_score_adj");
  return value.is_null() ? 0 : parse_integer<int>(to_display_text(value));
}

void check_raw_exec(const Json& config, const model::Place& place) {
  const Json& command = at(config, "command");
  place.require(!is_empty(command), "", "The argument \"command\" is required");
  place.require(is_empty(command) || is_text(command), "command", "command must be a string");
  const Json& directory = at(config, "work_dir");
  place.require(is_empty(directory) || text_at(config, "work_dir").find_first_of("/$") == 0,
                "work_dir", "work_dir must be an absolute path");
  for (const char* key : {"args", "denied_envvars"}) {
    const Json& list = at(config, key);
    place.require(
        list.is_null() || (list.is_array() && std::ranges::all_of(items_of(list), is_text)), key,
        "{} must be a list of strings", key);
  }
  const int score = oom_score(config).value_or(-1);
  place.require(score >= 0 && score <= 1000, "oom_score_adj",
                "oom_score_adj must be from 0 to 1000");
  for (const char* key : {"cgroup_v1_override", "cgroup_v2_override"}) {
    place.require(is_empty(at(config, key)), key, "{} is not supported: the shim owns the cgroup",
                  key);
  }
}

}  // namespace

RawExecConfig read_raw_exec_config(const model::Task& task) {
  const Json config = parse_json(task.config.text).value_or(nullptr);
  return {.command = to_display_text(at(config, "command")),
          .args = texts_at(config, "args"),
          .work_dir = text_at(config, "work_dir"),
          .oom_score_adj = oom_score(config).value_or(0),
          .denied_envvars = texts_at(config, "denied_envvars")};
}

void check_driver_config(const model::Task& task, const model::Place& place) {
  // Leaves room for all that wraps a config when it is stored, sent or shown.
  constexpr std::size_t kMaxDepth = kMaxJsonDepth / 2;
  const Result<Json> config = parse_json(task.config.text);
  if (!config || depth_of(*config) > kMaxDepth) {
    place.report(fmt::format("config exceeds the nesting limit of {}", kMaxDepth));
    return;
  }
  const std::string* listed = lookup(known_keys(), task.driver);
  if (listed != nullptr && config->is_object()) {
    const Strings keys = split(*listed, " ");
    for (const auto& member : config->get_object()) {
      if (std::ranges::find(keys, member.key()) != keys.end()) continue;
      place.require(false, member.key(), "Unsupported argument {} for the {} driver.{}",
                    quote(member.key()), task.driver, did_you_mean(member.key(), keys));
    }
  }
  if (task.driver == "raw_exec") check_raw_exec(*config, place);
}

}  // namespace drover::formats
