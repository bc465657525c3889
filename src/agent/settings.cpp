#include "agent/settings.h"

#include <algorithm>

#include "os/log.h"

namespace drover::agent {
namespace {

using formats::AgentConfig;

Strings option_list(const AgentConfig& config, std::string_view name) {
  Strings items;
  const std::string* text = lookup(config.client.options, name);
  for (const std::string& item : text == nullptr ? Strings{} : split(*text, ",")) {
    if (!trim(item).empty()) items.emplace_back(trim(item));
  }
  return items;
}

Strings drivers_of(const AgentConfig& config) {
  const Strings old_switch = option_list(config, "driver.raw_exec.enable");
  const bool enabled =
      config.raw_exec.enabled || (!old_switch.empty() && parse_bool(old_switch[0]) == true);
  const Strings allowed = option_list(config, "driver.allowlist");
  if (enabled && (allowed.empty() || std::ranges::count(allowed, "raw_exec") > 0) &&
      std::ranges::count(option_list(config, "driver.denylist"), "raw_exec") == 0) {
    return {"raw_exec"};
  }
  log::warn(
      R"(no driver is enabled, so nothing can run; add plugin "raw_exec" {{ config {{ enabled = true }} }})");
  return {};
}

Strings denied_variables(const AgentConfig& config) {
  Strings denied = option_list(config, "env.denylist");
  if (denied.empty()) {
    denied = {"DROVER_TOKEN",      "NOMAD_TOKEN",
              "NOMAD_LICENSE",     "CONSUL_TOKEN",
              "CONSUL_HTTP_TOKEN", "VAULT_TOKEN",
              "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY",
              "AWS_SESSION_TOKEN", "GOOGLE_APPLICATION_CREDENTIALS"};
  }
  std::ranges::copy(config.raw_exec.denied_envvars, std::back_inserter(denied));
  return denied;
}

model::Node configured_node(const AgentConfig& config) {
  const AgentConfig::Client& client = config.client;
  std::vector<model::Taint> taints;
  taints.reserve(client.taint.size());
  for (const auto& [key, taint] : client.taint) taints.push_back(taint);
  return {.name = config.name,
          .datacenter = config.datacenter,
          .region = config.region,
          .node_class = client.node_class,
          .node_pool = client.node_pool,
          .meta = client.meta,
          .drivers = drivers_of(config),
          .total = {client.cpu_total_compute, client.memory_total_mb, client.disk_total_mb},
          .reserved = {client.reserved.cpu, client.reserved.memory, client.reserved.disk},
          .reserved_ports = client.reserved.reserved_ports,
          .min_dynamic_port = client.min_dynamic_port,
          .max_dynamic_port = client.max_dynamic_port,
          .max_kill_timeout = client.max_kill_timeout,
          .taints = std::move(taints)};
}

std::string address_to_bind(const AgentConfig& config, const std::string& specific) {
  const std::string& chosen = specific.empty() ? config.bind_addr : specific;
  return chosen == "localhost" ? "127.0.0.1" : chosen;
}

}  // namespace

client::Client::Settings client_settings(const AgentConfig& config, const os::Path& data_dir) {
  const AgentConfig::Client& client = config.client;
  std::error_code ignored;  // The shim is then not found, which names the place that was tried.
  return {
      .host = {.runner = {configured_node(config), static_cast<std::size_t>(client.gc_max_allocs)}},
      .survey = {client.network_interface, client.reservable_cores, client.reserved.cores},
      .state_dir = data_dir / "client",
      .alloc_root = data_dir / "alloc",
      .shim_program =
          std::filesystem::read_symlink("/proc/self/exe", ignored).replace_filename("drover-shim"),
      .denied_variables = denied_variables(config),
      .collection = {client.gc_interval, static_cast<double>(client.gc_disk_usage_threshold),
                     static_cast<double>(client.gc_inode_usage_threshold)},
      .pressure = {client.pressure.memory_mb, client.pressure.disk_mb}};
}

Result<std::vector<net::Endpoint>> servers_of(const AgentConfig& config) {
  std::vector<net::Endpoint> servers;
  for (const Strings* list : {&config.client.servers, &config.client.server_join.retry_join}) {
    for (const std::string& text : *list) {
      const Result<net::Endpoint> server = net::parse_endpoint(text, formats::kDefaultRpcPort);
      if (!server) return invalid("the client's servers: {}", server.error().message);
      servers.push_back(*server);
    }
  }
  return servers;
}

net::Endpoint http_endpoint(const AgentConfig& config) {
  return {address_to_bind(config, config.addresses.http), config.ports.http};
}

net::Endpoint rpc_endpoint(const AgentConfig& config) {
  return {address_to_bind(config, config.addresses.rpc),
          config.ports.rpc.value_or(formats::kDefaultRpcPort)};
}

Result<api::Identity> identity_of(const AgentConfig& config, int rpc_port) {
  api::Identity identity{config.name,
                         config.region,
                         config.datacenter,
                         {rpc_endpoint(config).host, rpc_port},
                         {ascii_lower(client::host_name())}};
  if (!config.advertise.rpc.empty())
    identity.rpc = TRY(net::parse_endpoint(config.advertise.rpc, rpc_port));
  if (const auto advertised = net::parse_url("http://" + ascii_lower(config.advertise.http)))
    identity.host_names.push_back(advertised->host);
  return identity;
}

}  // namespace drover::agent
