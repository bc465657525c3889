#include "formats/driver_config.h"

#include <algorithm>

#include "model/ranges.h"

namespace drover::formats {
namespace {

Schema unchecked(std::string_view names) {
  Schema schema;
  for (const std::string& name : split(names, " ")) schema.push_back(anything(name));
  return schema;
}

Schema mount_fields() {
  return {text("type").or_else("volume"),
          text("target").required(),
          text("source"),
          flag("readonly"),
          block("bind_options", {text("propagation")}),
          block("tmpfs_options", {whole("size"), whole("mode")}),
          block("volume_options", {flag("no_copy"), text_map("labels"),
                                   block("driver_config", {text("name"), text_map("options")})})};
}

Schema docker_schema() {
  Schema schema{
      text("image").required(),
      duration("image_pull_timeout"),
      block("auth", {text("username"), text("password"), text("email"), text("server_address")}),
      blocks("mount", mount_fields()),
      blocks("mounts", mount_fields()),
      blocks("devices", {text("host_path").required(), text("container_path"),
                         text("cgroup_permissions").or_else("rwm")}),
      block("logging", {text("type"), text("driver"), text_map("config")}),
      block("healthchecks", {flag("disable")}),
      anything("load").not_yet(),
      anything("advertise_ipv6_address").not_yet(),
      anything("isolation").refused("isolation is not supported: it is for Windows")};
  const auto add = [&](Field (*shape)(std::string_view), std::string_view names) {
    for (const std::string& name : split(names, " ")) schema.push_back(shape(name));
  };
  add(text,
      "command work_dir runtime network_mode hostname ipv4_address ipv6_address mac_address "
      "volume_driver pid_mode ipc_mode uts_mode userns_mode cgroupns cpuset_cpus");
  add(texts,
      "args entrypoint group_add ports network_aliases dns_servers dns_search_domains dns_options "
      "extra_hosts volumes cap_add cap_drop security_opt");
  add(flag,
      "force_pull auth_soft_fail init interactive tty readonly_rootfs privileged cpu_hard_limit");
  add(whole,
      "shm_size pids_limit oom_score_adj cpu_cfs_period memory_hard_limit "
      "container_exists_attempts");
  add(text_map, "labels port_map storage_opt sysctl ulimit");
  return schema;
}

const Schema* schema_of(std::string_view driver) {
  const auto own_cgroup = [](const char* name) {
    return anything(name).refused(
        fmt::format("{} is not supported: the shim owns the cgroup", name));
  };
  static const std::map<std::string, Schema, std::less<>> kSchemas{
      {"raw_exec",
       {text("command").required(), texts("args"), text("work_dir"), whole("oom_score_adj"),
        texts("denied_envvars"), whole("pids_limit"), own_cgroup("cgroup_v1_override"),
        own_cgroup("cgroup_v2_override")}},
      {"exec",
       {text("command").required(), texts("args"), text("work_dir"), text("pid_mode"),
        text("ipc_mode"), texts("cap_add"), texts("cap_drop"), whole("pids_limit")}},
      {"docker", docker_schema()},
      {"java", unchecked("class class_path jar_path jvm_options args work_dir pid_mode ipc_mode "
                         "cap_add cap_drop")},
      {"qemu", unchecked("image_path drive_interface accelerator emulator machine_type "
                         "graceful_shutdown guest_agent port_map args")}};
  return lookup(kSchemas, driver);
}

void fill_texts(Json& json, const std::function<std::string(std::string_view)>& fill_in) {
  if (json.is_string()) json = fill_in(json.get_string());
  if (json.is_array()) {
    for (Json& item : json.get_array()) fill_texts(item, fill_in);
  } else if (json.is_object()) {
    for (auto& member : json.get_object()) fill_texts(member.value(), fill_in);
  }
}

bool is_left_for_run_time(std::string_view text) { return contains(text, "${"); }

void check_ports(const Json& config, const model::Group& group, const model::Place& place) {
  Strings labels;
  for (const model::Port& port : group.ports()) labels.push_back(port.label);
  for (const std::string& label : texts_at(config, "ports"))
    place.require(std::ranges::count(labels, label) > 0 || is_left_for_run_time(label), "ports",
                  "Port {} not found, check network block.{}", quote(label),
                  did_you_mean(label, labels));
  // As in Nomad, port_map may name a port that the task lacks.
  for (const auto& [label, value] : text_map_at(config, "port_map")) {
    const int port = parse_integer<int>(value).value_or(0);
    place.require((port > 0 && port <= model::kHighestPort) || is_left_for_run_time(value),
                  "port_map", "a port must be from 1 to 65535");
  }
}

Json checked(const Json& written, const model::Task& task, const model::Group& group,
             const model::Place& place) {
  Json config =
      shape_free_form(written, *schema_of(task.driver), "the " + task.driver + " driver", place);
  const std::string directory = text_at(config, "work_dir");
  place.require(directory.empty() || directory.find_first_of("/$") == 0, "work_dir",
                "work_dir must be an absolute path");
  const std::int64_t score = integer_at(config, "oom_score_adj");
  place.require(score >= 0 && score <= 1000, "oom_score_adj",
                "oom_score_adj must be from 0 to 1000");
  for (const char* key : {"pids_limit", "shm_size", "cpu_cfs_period", "memory_hard_limit"}) {
    constexpr std::int64_t kMost = std::int64_t{1} << 40U;
    place.require(integer_at(config, key) >= 0 && integer_at(config, key) <= kMost, key,
                  "{} must be from 0 to {}", key, kMost);
  }
  check_capabilities(config, "cap_add", place);
  check_capabilities(config, "cap_drop", place);
  if (task.driver == "docker") check_ports(config, group, place);
  for (const char* key : {"pid_mode", "ipc_mode"}) {
    const std::string mode = text_at(config, key);
    place.require(task.driver != "exec" || mode.empty() || mode == "private" || mode == "host" ||
                      is_left_for_run_time(mode),
                  key, R"({} must be "private" or "host")", key);
  }
  return config;
}

}  // namespace

void check_driver_config(const model::Task& task, const model::Group& group,
                         const model::Place& place) {
  const std::optional<Json> config = parse_free_form(task.config, "config", place);
  if (config && schema_of(task.driver) != nullptr) checked(*config, task, group, place);
}

Result<Json> read_driver_config(const model::Task& task, const model::Group& group,
                                const std::function<std::string(std::string_view)>& fill_in) {
  Json written = TRY(parse_json(task.config.text));
  fill_texts(written, fill_in);
  model::Problems problems;
  Json config = checked(written, task, group, model::Place(problems));
  if (!problems.empty()) return invalid("config: {}", problems[0].message);
  return config;
}

std::string capability_name(std::string_view written) {
  const std::string name = ascii_lower(trim(written));
  return name.starts_with("cap_") ? name.substr(4) : name;
}

const Strings& capability_names() {
  static const Strings kNames = split(
      "chown dac_override dac_read_search fowner fsetid kill setgid setuid setpcap linux_immutable "
      "net_bind_service net_broadcast net_admin net_raw ipc_lock ipc_owner sys_module sys_rawio "
      "sys_chroot sys_ptrace sys_pacct sys_admin sys_boot sys_nice sys_resource sys_time "
      "sys_tty_config mknod lease audit_write audit_control setfcap mac_override mac_admin syslog "
      "wake_alarm block_suspend audit_read perfmon bpf checkpoint_restore",
      " ");
  return kNames;
}

void check_capabilities(const Json& block, std::string_view key, const model::Place& place) {
  for (const std::string& written : texts_at(block, key)) {
    const std::string name = capability_name(written);
    place.require(name == "all" || std::ranges::count(capability_names(), name) > 0 ||
                      is_left_for_run_time(written),
                  key, "Unknown capability {}.{}", quote(written),
                  did_you_mean(name, capability_names()));
  }
}

}  // namespace drover::formats
