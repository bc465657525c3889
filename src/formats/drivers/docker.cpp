#include "formats/drivers/docker.h"

#include "formats/drivers/capabilities.h"
#include "formats/drivers/typed_config.h"
#include "model/ranges.h"

namespace drover::formats {
namespace {

void check_ports(const DockerNetwork& config, const model::Group& group,
                 const model::Place& place) {
  Strings labels;
  for (const model::Port& port : group.ports()) labels.push_back(port.label);
  for (const std::string& label : config.ports)
    place.require(std::ranges::count(labels, label) > 0 || is_left_for_run_time(label), "ports",
                  "Port {} not found, check network block.{}", quote(label),
                  did_you_mean(label, labels));
  // As in Nomad, port_map may name a port that the task lacks.
  for (const auto& [label, value] : config.port_map) {
    const int port = parse_integer<int>(value).value_or(0);
    place.require((port > 0 && port <= model::kHighestPort) || is_left_for_run_time(value),
                  "port_map", "a port must be from 1 to 65535");
  }
}

void check_docker(const Json& shaped, const model::Group& group, const model::Place& place) {
  const DockerConfig config = DockerConfig::read(shaped);
  check_work_dir(config.work_dir, place);
  check_oom_score(config.oom_score_adj, place);
  check_amount(config.pids_limit, "pids_limit", place);
  check_amount(config.shm_size, "shm_size", place);
  check_amount(config.cpu_cfs_period, "cpu_cfs_period", place);
  check_amount(config.memory_hard_limit, "memory_hard_limit", place);
  check_capabilities(config.cap_add, "cap_add", place);
  check_capabilities(config.cap_drop, "cap_drop", place);
  check_ports(config, group, place);
  place.require(!group.network().has_namespace() || !config.network_mode.empty() ||
                    (config.mac_address + config.ipv4_address + config.ipv6_address +
                     join(config.network_aliases, ""))
                        .empty(),
                "",
                "mac_address, ipv4_address, ipv6_address and network_aliases need a network_mode, "
                "since the container would share its group's network");
}

// As in Nomad, the address on a network of the user's own is the one to advertise.
Addressing docker_addressing(const Json& shaped, const model::Group& group) {
  const auto config = read_config<DockerNetwork>(shaped);
  const std::string& mode = config.network_mode;
  if (mode == "host" || mode == "none" || mode.starts_with("container:") ||
      (mode.empty() && group.network().has_namespace()))
    return {.inner_ports = config.port_map};
  return {true,
          config.advertise_ipv6_address || (!mode.empty() && mode != "bridge" && mode != "default"),
          config.advertise_ipv6_address, config.port_map};
}

Strings docker_mount_sources(const Json& shaped) {
  const auto files = read_config<DockerFiles>(shaped);
  Strings sources;
  for (const std::string& volume : files.volumes) sources.push_back(split(volume, ":")[0]);
  for (const auto* blocks : {&files.mount, &files.mounts}) {
    for (const DockerMount& block : *blocks) {
      if (block.type == "bind") sources.push_back(block.source);
    }
  }
  return sources;
}

Schema docker_task_keys() {
  Schema keys = keys_of_config<DockerImage, DockerProcess, DockerNetwork, DockerSecurity,
                               DockerLimits, DockerFiles>();
  key_named(keys, "image").is_required = true;
  for (const char* name : {"mount", "mounts"})
    key_named(key_named(keys, name).fields, "target").is_required = true;
  key_named(key_named(keys, "devices").fields, "host_path").is_required = true;
  keys.push_back(anything("isolation").refused("isolation is not supported: it is for Windows"));
  return keys;
}

Schema docker_plugin_keys() {
  return {
      text("endpoint"),
      block("auth", {text("config"), text("helper")}),
      flag("allow_privileged"),
      texts("allow_devices"),
      texts("allow_caps"),
      texts("allow_runtimes"),
      block("volumes", {flag("enabled"), text("selinuxlabel")}),
      block("logging", {text("type"), text_map("config")}),
      texts("extra_labels"),
      block("gc", {flag("image"), duration("image_delay"), flag("container"),
                   block("dangling_containers", {flag("enabled"), flag("dry_run"),
                                                 duration("period"), duration("creation_grace")})}),
      duration("image_pull_timeout"),
      duration("pull_activity_timeout"),
      whole("pids_limit"),
      anything("tls").not_yet(),
      anything("allowed_modes").not_yet(),
      flag("disable_log_collection").not_yet(),
      whole("oom_score_adj").not_yet(),
      text("infra_image"),
      duration("infra_image_pull_timeout"),
      whole("container_exists_attempts"),
      text("nvidia_runtime"),
      flag("windows_allow_insecure_container_admin")};
}

}  // namespace

DockerConfig DockerConfig::read(const Json& shaped) {
  return {read_config<DockerImage>(shaped),   read_config<DockerProcess>(shaped),
          read_config<DockerNetwork>(shaped), read_config<DockerSecurity>(shaped),
          read_config<DockerLimits>(shaped),  read_config<DockerFiles>(shaped)};
}

DriverTraits docker_traits() {
  return {.name = "docker",
          .isolation = Isolation::kContainer,
          .is_built = true,
          .is_on_by_default = true,
          .has_shared_mounts = true,
          .has_selinux_labels = true,
          .engine = "the Docker engine",
          .any_path_attribute = kAllowsAnyVolume,
          .task_keys = docker_task_keys(),
          .plugin_keys = docker_plugin_keys(),
          .check = check_docker,
          .mount_sources = docker_mount_sources,
          .addressing = docker_addressing};
}

}  // namespace drover::formats
