#pragma once

#include <optional>
#include <vector>

#include "base/describe.h"
#include "base/result.h"
#include "base/text.h"
#include "base/time.h"

namespace drover::formats {

// Nomad's agent configuration. Members are named as their keys are.
struct AgentConfig {
  struct Ports {
    int http = 4646;
  };
  struct Addresses {
    std::string http;
  };
  struct Server {
    bool enabled = false;
    int bootstrap_expect = 1;
    // Kept for when nodes on other machines send heartbeats.
    Duration min_heartbeat_ttl = 10s;
    Duration heartbeat_grace = 10s;
  };
  struct Reserved {
    int cpu = 0;
    int memory = 0;
    int disk = 0;
    std::string reserved_ports;
  };
  struct Client {
    bool enabled = false;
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
    Duration max_kill_timeout = 30s;
  };
  struct RawExec {
    bool enabled = false;
    Strings denied_envvars;
  };

  std::string name;
  std::string region = "global";
  std::string datacenter = "dc1";
  std::string data_dir;
  std::string bind_addr = "127.0.0.1";
  std::string log_level = "info";
  Ports ports;
  Addresses addresses;
  Addresses advertise;
  Server server;
  Client client;
  RawExec raw_exec;  // From `plugin "raw_exec" { config { ... } }`.
};
DESCRIBE(AgentConfig::Ports, http)
DESCRIBE(AgentConfig::Addresses, http)
DESCRIBE(AgentConfig::Server, enabled, bootstrap_expect, min_heartbeat_ttl, heartbeat_grace)
DESCRIBE(AgentConfig::Reserved, cpu, memory, disk, reserved_ports)
DESCRIBE(AgentConfig::Client, enabled, node_class, node_pool, network_interface, meta, options,
         reserved, cpu_total_compute, memory_total_mb, disk_total_mb, min_dynamic_port,
         max_dynamic_port, max_kill_timeout)
DESCRIBE(AgentConfig::RawExec, enabled, denied_envvars)
DESCRIBE(AgentConfig, name, region, datacenter, data_dir, bind_addr, log_level, ports, addresses,
         advertise, server, client, raw_exec)

// Lays one file, in HCL or JSON, over `config`. Returns the settings in it that Nomad has and that
// mean nothing here. A setting that Drover lacks so far, or that Nomad lacks too, is an error.
Result<Strings> merge_agent_config(std::string name, std::string_view text, AgentConfig& config);

}  // namespace drover::formats
