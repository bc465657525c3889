#pragma once

#include "base/describe.h"
#include "formats/drivers/traits.h"

namespace drover::formats {

// The attribute of a node whose Docker driver may mount any path.
constexpr std::string_view kAllowsAnyVolume = "driver.docker.volumes.enabled";

struct DockerAuth {
  std::string username;
  std::string password;
  std::string email;
  std::string server_address;
};
DESCRIBE(DockerAuth, username, password, email, server_address)

struct DockerImage {
  std::string image;
  Duration image_pull_timeout{};
  bool force_pull = false;
  std::optional<DockerAuth> auth;
  bool auth_soft_fail = false;
  std::string load;
};
DESCRIBE(DockerImage, image, image_pull_timeout, force_pull, auth, auth_soft_fail, load)

struct DockerLogging {
  std::string type;
  std::string driver;
  StringMap config;
};
DESCRIBE(DockerLogging, type, driver, config)

struct DockerHealthchecks {
  bool disable = false;
};
DESCRIBE(DockerHealthchecks, disable)

struct DockerProcess {
  std::string command;
  Strings args;
  std::optional<Strings> entrypoint;
  std::string work_dir;
  std::optional<bool> init;
  bool interactive = false;
  bool tty = false;
  StringMap labels;
  DockerLogging logging;
  DockerHealthchecks healthchecks;
  std::int64_t container_exists_attempts = 0;
};
DESCRIBE(DockerProcess, command, args, entrypoint, work_dir, init, interactive, tty, labels,
         logging, healthchecks, container_exists_attempts)

struct DockerNetwork {
  std::string network_mode;
  std::string hostname;
  std::string ipv4_address;
  std::string ipv6_address;
  std::string mac_address;
  Strings ports;
  StringMap port_map;
  Strings network_aliases;
  Strings dns_servers;
  Strings dns_search_domains;
  Strings dns_options;
  Strings extra_hosts;
  bool advertise_ipv6_address = false;
};
DESCRIBE(DockerNetwork, network_mode, hostname, ipv4_address, ipv6_address, mac_address, ports,
         port_map, network_aliases, dns_servers, dns_search_domains, dns_options, extra_hosts,
         advertise_ipv6_address)

struct DockerSecurity {
  std::string runtime;
  bool privileged = false;
  std::string pid_mode;
  std::string ipc_mode;
  std::string uts_mode;
  std::string userns_mode;
  std::string cgroupns;
  Strings group_add;
  Strings cap_add;
  Strings cap_drop;
  Strings security_opt;
  StringMap sysctl;
  bool readonly_rootfs = false;
};
DESCRIBE(DockerSecurity, runtime, privileged, pid_mode, ipc_mode, uts_mode, userns_mode, cgroupns,
         group_add, cap_add, cap_drop, security_opt, sysctl, readonly_rootfs)

struct DockerLimits {
  std::string cpuset_cpus;
  bool cpu_hard_limit = false;
  std::int64_t cpu_cfs_period = 0;
  std::int64_t memory_hard_limit = 0;
  std::int64_t shm_size = 0;
  std::int64_t pids_limit = 0;
  std::int64_t oom_score_adj = 0;
  StringMap ulimit;
};
DESCRIBE(DockerLimits, cpuset_cpus, cpu_hard_limit, cpu_cfs_period, memory_hard_limit, shm_size,
         pids_limit, oom_score_adj, ulimit)

struct DockerBindOptions {
  std::string propagation;
};
DESCRIBE(DockerBindOptions, propagation)

struct DockerTmpfsOptions {
  std::int64_t size = 0;
  std::int64_t mode = 0;
};
DESCRIBE(DockerTmpfsOptions, size, mode)

struct DockerVolumeDriver {
  std::string name;
  StringMap options;
};
DESCRIBE(DockerVolumeDriver, name, options)

struct DockerVolumeOptions {
  bool no_copy = false;
  StringMap labels;
  DockerVolumeDriver driver_config;
};
DESCRIBE(DockerVolumeOptions, no_copy, labels, driver_config)

struct DockerMount {
  std::string type = "volume";
  std::string target;
  std::string source;
  bool readonly = false;
  DockerBindOptions bind_options;
  DockerTmpfsOptions tmpfs_options;
  DockerVolumeOptions volume_options;
};
DESCRIBE(DockerMount, type, target, source, readonly, bind_options, tmpfs_options, volume_options)

struct DockerDevice {
  std::string host_path;
  std::string container_path;
  std::string cgroup_permissions = "rwm";
};
DESCRIBE(DockerDevice, host_path, container_path, cgroup_permissions)

struct DockerFiles {
  Strings volumes;
  std::string volume_driver;
  std::vector<DockerMount> mount;
  std::vector<DockerMount> mounts;
  std::vector<DockerDevice> devices;
  StringMap storage_opt;
};
DESCRIBE(DockerFiles, volumes, volume_driver, mount, mounts, devices, storage_opt)

struct DockerConfig : DockerImage,
                      DockerProcess,
                      DockerNetwork,
                      DockerSecurity,
                      DockerLimits,
                      DockerFiles {
  static DockerConfig read(const Json& shaped);
};

DriverTraits docker_traits();

}  // namespace drover::formats
