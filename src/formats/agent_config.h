#pragma once

#include <optional>
#include <vector>

#include "base/describe.h"
#include "base/result.h"
#include "base/text.h"
#include "base/time.h"
#include "formats/plugin_config.h"
#include "formats/security_config.h"
#include "formats/telemetry_config.h"
#include "model/settings.h"
#include "model/storage.h"
#include "model/taint.h"

namespace drover::formats {

constexpr int kDefaultRpcPort = 4647;

// Nomad's agent configuration. Members are named as their keys are.
struct AgentConfig {
  struct Ports {
    int http = 4646;
    std::optional<int> rpc;  // A dev agent takes any free port if the usual one is taken.
  };
  struct Addresses {
    std::string http;
    std::string rpc;
  };
  struct Ui {
    bool enabled = true;
  };
  struct Server {
    bool enabled = false;
    int bootstrap_expect = 1;
    int event_buffer_size = 1000;
    std::string variables_key_file;
    std::string data_dir;
    EtcdConfig etcd;                  // With no endpoints, the server stores its state in SQLite.
    bool discards_variables = false;  // Only a flag sets this, since it is for one start.
  };
  struct ServerJoin {
    Strings retry_join;
    int retry_max = 0;
    Duration retry_interval = 30s;
  };
  struct Template {
    Strings function_denylist;
    Strings function_blacklist;  // The older name.
  };
  struct Reserved {
    int cpu = 0;
    int memory = 0;
    int disk = 0;
    std::string reserved_ports;
    std::string cores;
  };
  struct Pressure {  // The node is under pressure when less than these amounts are free.
    int memory_mb = 100;
    std::optional<int> disk_mb;  // By default a tenth of the disk, or 1 GiB if that is less.
  };
  struct DrainOnShutdown {
    Duration deadline = 1h;
    bool force = false;
    bool ignore_system_jobs = false;
  };
  struct Artifact {  // A limit of 0 is none.
    Duration http_read_timeout = 30min;
    Duration git_timeout = 30min;
    std::string http_max_size = "100GB";
    std::string decompression_size_limit = "100GB";
    int decompression_file_count_limit = 4096;
    bool allow_link_local = false;
    bool allow_local_files = false;
    Duration s3_timeout = 30min;
    Duration gcs_timeout = 30min;
    std::string set_environment_variables;
  };
  struct HostNetwork {
    std::string name;
    std::string cidr;
    std::string interface;
    std::string reserved_ports;
  };
  struct Client {
    bool enabled = false;
    Strings servers;
    ServerJoin server_join;
    std::string node_class;
    std::string node_pool = "default";
    std::string network_interface;
    StringMap meta;
    StringMap options;
    Reserved reserved;
    int cpu_total_compute = 0;
    int memory_total_mb = 0;
    int disk_total_mb = 0;
    int min_dynamic_port = 20000;
    int max_dynamic_port = 32000;
    std::string reservable_cores;
    Duration max_kill_timeout = 30s;
    Duration gc_interval = 1min;
    int gc_max_allocs = 50;
    double gc_disk_usage_threshold = 80;
    double gc_inode_usage_threshold = 70;
    std::map<std::string, model::Taint, std::less<>> taint;
    Pressure pressure;
    std::optional<DrainOnShutdown> drain_on_shutdown;
    model::HostVolumes host_volume;
    StringMap chroot_env;
    Artifact artifact;
    bool disable_remote_exec = false;
    bool fingerprint_aws = false;
    std::string termination_notices;
    std::string alloc_dir;
    std::string state_dir;
    std::string preferred_address_family;
    Template template_;
    std::map<std::string, HostNetwork, std::less<>> host_network;
    bool bind_wildcard_default_host_network = true;
    std::string bridge_network_name = "nomad";
    std::string bridge_network_subnet = "172.26.64.0/20";
    std::string bridge_network_subnet_ipv6;
    bool bridge_network_hairpin_mode = false;
    std::string cni_path = "/opt/cni/bin:/usr/lib/cni";
    std::string cni_config_dir = "/opt/cni/config";
    Duration cni_timeout = 1min;
  };

  std::string name;
  std::string region = "global";
  std::string datacenter = "dc1";
  std::string data_dir;
  std::string bind_addr = "127.0.0.1";
  std::string log_level = "info";
  bool log_json = false;
  std::string log_file;
  std::int64_t log_rotate_bytes = 0;
  Duration log_rotate_duration = 24h;
  int log_rotate_max_files = 0;
  bool enable_syslog = false;
  std::string syslog_facility = "LOCAL0";
  StringMap http_api_response_headers;
  TelemetryConfig telemetry;
  std::optional<bool> leave_on_interrupt;
  std::optional<bool> leave_on_terminate;
  Ports ports;
  Addresses addresses;
  Addresses advertise;
  Ui ui;
  Server server;
  Client client;
  model::ServerConfig cluster;  // These settings also come from the `server` block.
  Plugins plugins;
  TlsConfig tls;
  AclConfig acl;
  AuditConfig audit;
  LimitsConfig limits;
  bool allow_unauthenticated_network_access = false;
  std::string join_token;  // Never read from a configuration file.
  Strings meaningless;     // The Nomad settings that were given, and have no effect.
};
DESCRIBE(AgentConfig::Ports, http, rpc)
DESCRIBE(AgentConfig::Addresses, http, rpc)
DESCRIBE(AgentConfig::Ui, enabled)
DESCRIBE(AgentConfig::Server, enabled, bootstrap_expect, event_buffer_size, variables_key_file,
         data_dir, etcd)
DESCRIBE(AgentConfig::ServerJoin, retry_join, retry_max, retry_interval)
DESCRIBE(AgentConfig::Template, function_denylist, function_blacklist)
DESCRIBE(AgentConfig::Reserved, cpu, memory, disk, reserved_ports, cores)
DESCRIBE(AgentConfig::Pressure, memory_mb, disk_mb)
DESCRIBE(AgentConfig::DrainOnShutdown, deadline, force, ignore_system_jobs)
DESCRIBE(AgentConfig::Artifact, http_read_timeout, git_timeout, http_max_size,
         decompression_size_limit, decompression_file_count_limit, allow_link_local,
         allow_local_files, s3_timeout, gcs_timeout, set_environment_variables)
DESCRIBE(AgentConfig::HostNetwork, name, cidr, interface, reserved_ports)
DESCRIBE(AgentConfig::Client, host_network, bind_wildcard_default_host_network, bridge_network_name,
         bridge_network_subnet, bridge_network_subnet_ipv6, bridge_network_hairpin_mode, cni_path,
         cni_config_dir, cni_timeout, enabled, servers, server_join, node_class, node_pool,
         network_interface, meta, options, reserved, cpu_total_compute, memory_total_mb,
         disk_total_mb, min_dynamic_port, max_dynamic_port, reservable_cores, max_kill_timeout,
         gc_interval, gc_max_allocs, gc_disk_usage_threshold, gc_inode_usage_threshold, taint,
         pressure, drain_on_shutdown, host_volume, chroot_env, artifact, disable_remote_exec,
         fingerprint_aws, termination_notices, alloc_dir, state_dir, preferred_address_family,
         template_)
DESCRIBE(AgentConfig, name, region, datacenter, data_dir, bind_addr, log_level, log_json, log_file,
         log_rotate_bytes, log_rotate_duration, log_rotate_max_files, enable_syslog,
         syslog_facility, http_api_response_headers, telemetry, ui, leave_on_interrupt,
         leave_on_terminate, ports, addresses, advertise, server, client, cluster, plugins, tls,
         acl, audit, limits, allow_unauthenticated_network_access)

// Merges one file, in HCL or JSON, into `config`. Returns the Nomad settings in it that have no
// meaning in Drover. A setting that Drover does not support yet, or that Nomad does not know, is an
// error.
Result<Strings> merge_agent_config(std::string name, std::string_view text, AgentConfig& config);

}  // namespace drover::formats
