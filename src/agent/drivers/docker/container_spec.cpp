#include "agent/drivers/docker/container_spec.h"

#include <algorithm>

#include "formats/free_form.h"
#include "model/constraint.h"
#include "model/sets/group_rules.h"

namespace drover::client::docker {
namespace {

using formats::text_map_at;
using formats::texts_at;
using Renamings = std::initializer_list<std::pair<const char*, const char*>>;

JsonArray array_of(const Strings& texts) {
  JsonArray array(texts.begin(), texts.end());
  return array;
}

// For the settings that the engine takes as they are, under another name.
JsonObject renamed(const Json& config, Renamings renamings) {
  JsonObject result;
  for (const auto& [ours, theirs] : renamings) {
    if (!at(config, ours).is_null()) result[theirs] = at(config, ours);
  }
  return result;
}

Status check_consent(const Json& config, const formats::DockerPlugin& plugin) {
  for (const char* key : {"privileged", "pid_mode", "ipc_mode", "uts_mode", "userns_mode"}) {
    const std::string mode = text_at(config, key);
    const bool is_asked = flag_at(config, key) || mode == "host" || mode.starts_with("container:");
    if (is_asked && !plugin.allow_privileged)
      return invalid(
          R"(Docker privileged mode is disabled on this node: {} needs allow_privileged in plugin "docker")",
          key);
  }
  const std::string runtime = text_at(config, "runtime");
  if (!runtime.empty() && std::ranges::count(plugin.allow_runtimes, runtime) == 0)
    return invalid("the runtime {} is not in the plugin's allow_runtimes", quote(runtime));
  for (const std::string& option : texts_at(config, "security_opt")) {
    if (option.starts_with("seccomp=") && option != "seccomp=unconfined" && !contains(option, "{"))
      return invalid("a seccomp profile in a file is not supported: give its text, as with file()");
  }
  return {};
}

JsonObject labels_of(const Start& start, const Json& config, const Strings& extra) {
  const model::Job& job = *start.order.job;
  const model::Node& node = *start.order.node;
  JsonObject labels = fields_at(config, "labels");
  // Under the names that log shippers know.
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
  labels[kNodeLabel] = node.id.text();
  labels["drover.alloc_id"] = start.order.id.alloc.text();
  labels[kRunLabel] = name_of(start.order.id);
  return labels;
}

// A task's own `network` block, which is the older way, publishes all of its ports.
Strings published_labels(const Start& start, const Json& config) {
  Strings labels = texts_at(config, "ports");
  std::ranges::copy(keys_of(text_map_at(config, "port_map")), std::back_inserter(labels));
  for (const model::Port& port : model::ports_of(start.task.resources.networks))
    labels.push_back(port.label);
  return labels;
}

void add_network(const Start& start, const Json& config, JsonObject& spec, JsonObject& host) {
  const std::string mode = text_at(config, "network_mode");
  if (mode == "host" || mode == "none" || mode.starts_with("container:")) return;
  const Strings labels = published_labels(start, config);
  const StringMap inner_ports = text_map_at(config, "port_map");
  JsonObject exposed;
  JsonObject bindings;
  for (const model::Port& port : start.order.assignment.allotment.ports) {
    if (std::ranges::count(labels, port.label) == 0) continue;
    for (const char* protocol : {"/tcp", "/udp"}) {
      const std::string inner = node::inner_port(port, inner_ports) + protocol;
      exposed[inner] = JsonObject{};
      bindings.emplace(inner, JsonArray{})
          .first->value()
          .get_array()
          .push_back(JsonObject{{"HostIp", start.order.node->address},
                                {"HostPort", std::to_string(port.value)}});
    }
  }
  spec["ExposedPorts"] = std::move(exposed);
  host["PortBindings"] = std::move(bindings);
  JsonObject endpoint = renamed(config, {{"network_aliases", "Aliases"}});
  JsonObject addresses =
      renamed(config, {{"ipv4_address", "IPv4Address"}, {"ipv6_address", "IPv6Address"}});
  if (!addresses.empty()) endpoint["IPAMConfig"] = std::move(addresses);
  if (!endpoint.empty())
    spec["NetworkingConfig"]
        .emplace_object()["EndpointsConfig"]
        .emplace_object()[mode.empty() ? "bridge" : mode] = std::move(endpoint);
}

Status add_limits(const Start& start, const Json& config, Limits limits, JsonObject& host) {
  if (const std::int64_t hard = integer_at(config, "memory_hard_limit") << 20U;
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
  if (flag_at(config, "cpu_hard_limit")) {
    constexpr std::int64_t kLeastQuota = 1000;  // The kernel's, in microseconds.
    const std::int64_t asked = integer_at(config, "cpu_cfs_period");
    const std::int64_t period = asked > 0 ? asked : 100'000;
    host["CpuPeriod"] = period;
    host["CpuQuota"] = std::max(
        kLeastQuota, period * limits.cpu_shares / std::max(start.order.node->mhz_per_core, 1));
  }
  JsonArray ulimits;
  for (const auto& [name, value] : text_map_at(config, "ulimit")) {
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

JsonObject log_config(const Json& logging, const formats::DockerPlugin::Logging& usual) {
  std::string type = text_at(logging, text_at(logging, "type").empty() ? "driver" : "type");
  StringMap options = text_map_at(logging, "config");
  if (type.empty()) {
    type = usual.type;
    options.insert(usual.config.begin(), usual.config.end());
  }
  if (type.empty()) {  // The shim keeps the logs that count, so the engine's copy stays small.
    type = "json-file";
    options.insert({{"max-file", "2"}, {"max-size", "2m"}});
  }
  JsonObject config;
  for (const auto& [name, value] : options) config[name] = value;
  return {{"Type", type}, {"Config", std::move(config)}};
}

JsonObject process_spec(const Start& start, const Json& config) {
  JsonObject spec = renamed(config, {{"entrypoint", "Entrypoint"},
                                     {"work_dir", "WorkingDir"},
                                     {"hostname", "Hostname"},
                                     {"mac_address", "MacAddress"},
                                     {"tty", "Tty"},
                                     {"interactive", "OpenStdin"}});
  Strings command = texts_at(config, "args");
  if (!text_at(config, "command").empty())
    command.insert(command.begin(), text_at(config, "command"));
  if (!command.empty()) spec["Cmd"] = array_of(command);
  JsonArray& variables = spec["Env"].emplace_array();
  for (const auto& [name, value] : start.environment.variables())
    variables.emplace_back(fmt::format("{}={}", name, value));
  spec["User"] = start.task.user;
  if (flag_at(at(config, "healthchecks"), "disable"))
    spec["Healthcheck"].emplace_object()["Test"] = array_of({"NONE"});
  return spec;
}

}  // namespace

Result<JsonObject> container_spec(const Start& start, const Json& config, Limits limits,
                                  const formats::DockerPlugin& plugin) {
  TRY(check_consent(config, plugin));
  JsonObject spec = process_spec(start, config);
  spec["Labels"] = labels_of(start, config, plugin.extra_labels);
  JsonObject host = renamed(config, {{"network_mode", "NetworkMode"},
                                     {"dns_servers", "Dns"},
                                     {"dns_search_domains", "DnsSearch"},
                                     {"dns_options", "DnsOptions"},
                                     {"extra_hosts", "ExtraHosts"},
                                     {"privileged", "Privileged"},
                                     {"security_opt", "SecurityOpt"},
                                     {"group_add", "GroupAdd"},
                                     {"pid_mode", "PidMode"},
                                     {"ipc_mode", "IpcMode"},
                                     {"uts_mode", "UTSMode"},
                                     {"userns_mode", "UsernsMode"},
                                     {"cgroupns", "CgroupnsMode"},
                                     {"sysctl", "Sysctls"},
                                     {"shm_size", "ShmSize"},
                                     {"init", "Init"},
                                     {"readonly_rootfs", "ReadonlyRootfs"},
                                     {"runtime", "Runtime"},
                                     {"storage_opt", "StorageOpt"},
                                     {"volume_driver", "VolumeDriver"},
                                     {"oom_score_adj", "OomScoreAdj"},
                                     {"cpuset_cpus", "CpusetCpus"}});
  Strings usual = formats::default_capabilities();
  if (model::rules_of(start.group).has_raw_sockets) usual.emplace_back("net_raw");
  const Strings capabilities =
      TRY(capabilities_of(config, usual, plugin.allow_caps.value_or(usual)));
  host["CapDrop"] = array_of({"ALL"});
  host["CapAdd"] = array_of(capabilities);
  host["LogConfig"] = log_config(at(config, "logging"), plugin.logging);
  limits.pids = TRY(pids_limit_of(config, plugin.pids_limit));
  TRY(add_limits(start, config, std::move(limits), host));
  TRY(add_mounts(start, config, plugin.volumes, host));
  TRY(add_devices(start, config, plugin, host));
  add_network(start, config, spec, host);
  spec["HostConfig"] = std::move(host);
  return spec;
}

}  // namespace drover::client::docker
