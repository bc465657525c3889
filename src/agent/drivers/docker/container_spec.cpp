#include "agent/drivers/docker/container_spec.h"

#include <algorithm>

#include "model/constraint.h"
#include "model/sets/group_rules.h"

namespace drover::client::docker {
namespace {

Status check_consent(const formats::DockerConfig& config, const formats::DockerPlugin& plugin) {
  const auto shares = [](const std::string& mode) {
    return mode == "host" || mode.starts_with("container:");
  };
  for (const auto& [key, is_asked] : {std::pair("privileged", config.privileged),
                                      {"pid_mode", shares(config.pid_mode)},
                                      {"ipc_mode", shares(config.ipc_mode)},
                                      {"uts_mode", shares(config.uts_mode)},
                                      {"userns_mode", shares(config.userns_mode)}}) {
    if (is_asked && !plugin.allow_privileged)
      return invalid(
          R"(Docker privileged mode is disabled on this node: {} needs allow_privileged in plugin "docker")",
          key);
  }
  const std::string& runtime = config.runtime;
  if (!runtime.empty() && std::ranges::count(plugin.allow_runtimes, runtime) == 0)
    return invalid("the runtime {} is not in the plugin's allow_runtimes", quote(runtime));
  for (const std::string& option : config.security_opt) {
    if (option.starts_with("seccomp=") && option != "seccomp=unconfined" && !contains(option, "{"))
      return invalid("a seccomp profile in a file is not supported: give its text, as with file()");
  }
  return {};
}

JsonObject labels_of(const Start& start, const formats::DockerConfig& config,
                     const Strings& extra) {
  const model::Job& job = *start.order.job;
  const model::Node& node = *start.order.node;
  JsonObject labels = object_of(config.labels);
  // These labels have the names that log shippers expect.
  for (const auto& [name, value] : StringMap{{"job_name", job.name},
                                             {"job_id", job.id},
                                             {"task_group_name", start.group.name},
                                             {"task_name", start.task.name},
                                             {"namespace", job.namespace_},
                                             {"node_name", node.name},
                                             {"node_id", node.id.text()}}) {
    const auto matches = [&](const std::string& pattern) {
      return model::matches_wildcard(pattern, name);
    };
    if (std::ranges::any_of(extra, matches)) labels["com.hashicorp.nomad." + name] = value;
  }
  // A Nomad on the same engine removes the containers that have this label and are not its own. So
  // no wildcard adds it.
  if (std::ranges::count(extra, "alloc_id") > 0)
    labels["com.hashicorp.nomad.alloc_id"] = start.order.id.alloc.text();
  labels[kNodeLabel] = node.id.text();
  labels["drover.alloc_id"] = start.order.id.alloc.text();
  labels[kRunLabel] = name_of(start.order.id);
  return labels;
}

Status add_limits(const Start& start, const formats::DockerConfig& config, Limits limits,
                  JsonObject& host) {
  if (const std::int64_t hard = config.memory_hard_limit << 20U;
      hard > limits.memory && limits.memory > 0) {
    limits.soft_memory = std::int64_t{start.task.resources.memory_mb} << 20U;
    limits.memory = hard;
  }
  host.insert({{"Memory", limits.memory},
               {"MemorySwap", limits.memory},
               {"MemoryReservation", limits.soft_memory},
               {"CpuShares", limits.cpu_shares},
               {"PidsLimit", limits.pids},
               {"CpusetCpus", limits.cores}});
  if (config.cpu_hard_limit) {
    constexpr std::int64_t kLeastQuota = 1000;  // The kernel's minimum, in microseconds.
    const std::int64_t asked = config.cpu_cfs_period;
    const std::int64_t period = asked > 0 ? asked : 100'000;
    host["CpuPeriod"] = period;
    host["CpuQuota"] = std::max(
        kLeastQuota, period * limits.cpu_shares / std::max(start.order.node->mhz_per_core, 1));
  }
  JsonArray ulimits;
  for (const auto& [name, value] : config.ulimit) {
    const Strings parts = split(value, ":");
    const auto soft = parse_integer<std::int64_t>(parts.front());
    const auto hard = parse_integer<std::int64_t>(parts.back());
    if (!soft || !hard || parts.size() > 2)
      return invalid(R"(the ulimit {} must be a number or "SOFT:HARD", not {})", name,
                     quote(value));
    ulimits.push_back(JsonObject{{"Name", name}, {"Soft", *soft}, {"Hard", *hard}});
  }
  host["Ulimits"] = std::move(ulimits);
  return {};
}

JsonObject log_config(const formats::DockerLogging& logging,
                      const formats::DockerPlugin::Logging& usual) {
  std::string type = logging.type.empty() ? logging.driver : logging.type;
  StringMap options = logging.config;
  if (type.empty()) {
    type = usual.type;
    options.insert(usual.config.begin(), usual.config.end());
  }
  if (type.empty()) {  // The shim keeps the logs that count, so the engine's copy stays small.
    type = "json-file";
    options.insert({{"max-file", "2"}, {"max-size", "2m"}});
  }
  return {{"Type", type}, {"Config", object_of(options)}};
}

JsonObject process_spec(const Start& start, const formats::DockerConfig& config) {
  JsonObject spec = without_unset({{"WorkingDir", config.work_dir},
                                   {"Hostname", config.hostname},
                                   {"MacAddress", config.mac_address},
                                   {"Tty", config.tty},
                                   {"OpenStdin", config.interactive}});
  if (config.entrypoint) spec["Entrypoint"] = array_of(*config.entrypoint);
  Strings command = config.args;
  if (!config.command.empty()) command.insert(command.begin(), config.command);
  if (!command.empty()) spec["Cmd"] = array_of(command);
  JsonArray& variables = spec["Env"].emplace_array();
  for (const auto& [name, value] : start.environment.variables())
    variables.emplace_back(fmt::format("{}={}", name, value));
  spec["User"] = start.task.user;
  if (config.healthchecks.disable)
    spec["Healthcheck"].emplace_object()["Test"] = array_of({"NONE"});
  return spec;
}

}  // namespace

Result<JsonObject> container_spec(const Start& start, const formats::DockerConfig& config,
                                  Limits limits, const formats::DockerPlugin& plugin) {
  TRY(check_consent(config, plugin));
  JsonObject spec = process_spec(start, config);
  spec["Labels"] = labels_of(start, config, plugin.extra_labels);
  JsonObject host = without_unset({{"Privileged", config.privileged},
                                   {"SecurityOpt", array_of(config.security_opt)},
                                   {"GroupAdd", array_of(config.group_add)},
                                   {"PidMode", config.pid_mode},
                                   {"IpcMode", config.ipc_mode},
                                   {"UTSMode", config.uts_mode},
                                   {"UsernsMode", config.userns_mode},
                                   {"CgroupnsMode", config.cgroupns},
                                   {"Sysctls", object_of(config.sysctl)},
                                   {"ShmSize", config.shm_size},
                                   {"ReadonlyRootfs", config.readonly_rootfs},
                                   {"Runtime", config.runtime},
                                   {"StorageOpt", object_of(config.storage_opt)},
                                   {"VolumeDriver", config.volume_driver},
                                   {"OomScoreAdj", config.oom_score_adj},
                                   {"CpusetCpus", config.cpuset_cpus}});
  if (config.init) host["Init"] = *config.init;
  Strings usual = formats::default_capabilities();
  if (model::rules_of(start.group).has_raw_sockets) usual.emplace_back("net_raw");
  const Strings capabilities = TRY(
      capabilities_of(config.cap_add, config.cap_drop, usual, plugin.allow_caps.value_or(usual)));
  host["CapDrop"] = array_of({"ALL"});
  host["CapAdd"] = array_of(capabilities);
  host["LogConfig"] = log_config(config.logging, plugin.logging);
  limits.pids = TRY(pids_limit_of(config.pids_limit, plugin.pids_limit));
  TRY(add_limits(start, config, std::move(limits), host));
  const std::vector<NameFile> name_files = TRY(add_network(start, config, spec, host));
  TRY(add_mounts(start, config, plugin.volumes, name_files, host));
  TRY(add_devices(start, config, plugin, host));
  spec["HostConfig"] = std::move(host);
  return spec;
}

JsonObject object_of(const StringMap& texts) {
  JsonObject object;
  for (const auto& [name, value] : texts) object[name] = value;
  return object;
}

JsonArray array_of(const Strings& texts) {
  JsonArray array(texts.begin(), texts.end());
  return array;
}

JsonObject without_unset(const JsonObject& settings) {
  JsonObject given;
  for (const auto& [key, value] : settings) {
    if (!is_zero(value)) given[key] = value;
  }
  return given;
}

}  // namespace drover::client::docker
