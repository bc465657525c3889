#include "agent/settings.h"

#include <algorithm>
#include <ranges>

#include "agent/discovery.h"
#include "formats/drivers/registry.h"
#include "io/os/log.h"
#include "io/os/spawn.h"

namespace drover::agent {
namespace {

using formats::AgentConfig;

Strings option_list(const AgentConfig& config, std::string_view name,
                    const std::string& usual = "") {
  const std::string* text = lookup(config.client.options, name);
  return split_at_commas(text == nullptr ? usual : *text);
}

Strings drivers_that(bool formats::DriverTraits::* trait) {
  Strings names;
  for (const formats::DriverTraits& driver : formats::all_drivers()) {
    if (driver.*trait) names.emplace_back(driver.name);
  }
  return names;
}

Strings drivers_of(const AgentConfig& config) {
  const Strings old_switch = option_list(config, "driver.raw_exec.enable");
  Strings drivers = drivers_that(&formats::DriverTraits::is_on_by_default);
  if (config.plugins.raw_exec.enabled || (!old_switch.empty() && parse_bool(old_switch[0]) == true))
    drivers.emplace_back("raw_exec");
  const Strings allowed = option_list(config, "driver.allowlist");
  const Strings denied = option_list(config, "driver.denylist");
  std::erase_if(drivers, [&](const std::string& name) {
    return (!allowed.empty() && std::ranges::count(allowed, name) == 0) ||
           std::ranges::count(denied, name) > 0;
  });
  if (drivers.empty())
    log::warn("no driver is enabled, so nothing can run: see driver.allowlist and driver.denylist");
  return drivers;
}

fetch::Rules rules_of(const AgentConfig::Artifact& artifact) {
  return {artifact.http_read_timeout,
          artifact.git_timeout,
          parse_size(artifact.http_max_size).value_or(0),
          parse_size(artifact.decompression_size_limit).value_or(0),
          artifact.decompression_file_count_limit,
          artifact.allow_link_local,
          artifact.allow_local_files,
          artifact.s3_timeout,
          artifact.gcs_timeout,
          split_at_commas(artifact.set_environment_variables)};
}

Strings denied_variables(const AgentConfig& config) {
  Strings denied = option_list(config, "env.denylist");
  if (denied.empty()) {
    denied = {"DROVER_TOKEN",
              "NOMAD_TOKEN",
              "NOMAD_LICENSE",
              "CONSUL_TOKEN",
              "CONSUL_HTTP_TOKEN",
              "VAULT_TOKEN",
              "AWS_ACCESS_KEY_ID",
              "AWS_SECRET_ACCESS_KEY",
              "AWS_SESSION_TOKEN",
              "GOOGLE_APPLICATION_CREDENTIALS",
              "DROVER_CLIENT_INTRO_TOKEN",
              "NOMAD_CLIENT_INTRO_TOKEN"};
  }
  return denied;
}

Strings bridge_subnets_of(const AgentConfig::Client& client) {
  Strings subnets;
  for (const std::string& text :
       {client.bridge_network_subnet, client.bridge_network_subnet_ipv6}) {
    if (const std::optional<Subnet> subnet = Subnet::parse(text))
      subnets.push_back(subnet->host(0).text());
  }
  return subnets;
}

network::Settings network_settings(const AgentConfig::Client& client) {
  return {client.bridge_network_name,
          bridge_subnets_of(client),
          client.bridge_network_hairpin_mode,
          client.bind_wildcard_default_host_network && client.host_network.empty(),
          split(client.cni_path, ":"),
          client.cni_config_dir,
          client.cni_timeout};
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
          .taints = std::move(taints),
          .host_volumes = client.host_volume,
          .bridge_subnets = bridge_subnets_of(client)};
}

std::string address_to_bind(const AgentConfig& config, const std::string& specific) {
  return specific.empty() ? config.bind_addr : specific;
}

}  // namespace

client::Client::Settings client_settings(const AgentConfig& config, const Folders& folders) {
  const AgentConfig::Client& client = config.client;
  const os::Path programs = os::program_folder();
  const auto host_networks = std::views::values(client.host_network);
  return {
      .host = {.runner = {configured_node(config), static_cast<std::size_t>(client.gc_max_allocs)}},
      .survey = {client.network_interface,
                 client.reservable_cores,
                 client.reserved.cores,
                 client.preferred_address_family == "ipv6",
                 {host_networks.begin(), host_networks.end()}},
      .context = {folders.allocs, programs / "drover-fetch", rules_of(client.artifact),
                  option_list(config, "user.denylist", "root"),
                  option_list(
                      config, "user.checked_drivers",
                      join(drivers_that(&formats::DriverTraits::checks_user_by_default), ",")),
                  client.template_.function_denylist.empty() ? client.template_.function_blacklist
                                                             : client.template_.function_denylist},
      .drivers = {config.plugins,
                  client.chroot_env,
                  denied_variables(config),
                  programs / "drover-shim",
                  {folders.data, folders.allocs, folders.client, folders.server},
                  folders.client},
      .allows_exec = !client.disable_remote_exec,
      .collection = {client.gc_interval, client.gc_disk_usage_threshold,
                     client.gc_inode_usage_threshold},
      .pressure = {client.pressure.memory_mb, client.pressure.disk_mb},
      .cloud = client.termination_notices,
      .network = network_settings(client)};
}

server::KeyFile key_file_of(const AgentConfig& config, const Folders& folders) {
  const std::string& given = config.server.variables_key_file;
  return {given.empty() ? folders.server / "variables.key" : os::Path(given), given.empty()};
}

Status check_etcd(const AgentConfig& config) {
  const formats::EtcdConfig& etcd = config.server.etcd;
  if (etcd.endpoints.empty()) {
    if (config.server.bootstrap_expect <= 1) return {};
    return invalid(
        "bootstrap_expect is {}, but Drover's servers do not form a quorum of their own: they "
        "share an etcd "
        "cluster. Give each server {{ etcd {{ endpoints = [...] }} }} and the same "
        "variables_key_file, as "
        "docs/servers.md describes; or set bootstrap_expect to 1",
        config.server.bootstrap_expect);
  }
  if (config.server.variables_key_file.empty())
    return invalid(
        "servers on etcd need server.variables_key_file, with the same key on each. Make it once: "
        "openssl rand -base64 32");
  return {};
}

Result<std::optional<store::etcd::Settings>> etcd_of(const AgentConfig& config) {
  const formats::EtcdConfig& etcd = config.server.etcd;
  if (etcd.endpoints.empty()) return std::nullopt;
  store::etcd::Settings settings{
      {},
      {.ca_file = etcd.ca_file, .cert_file = etcd.cert_file, .key_file = etcd.key_file},
      etcd.prefix + (etcd.prefix.ends_with('/') ? "" : "/"),
      etcd.lease_ttl};
  for (const std::string& endpoint : etcd.endpoints) {
    Result<net::Url> url = net::parse_server(endpoint);
    if (!url) return invalid("etcd's endpoints: {}", url.error().message);
    if (url->port.empty()) url->port = "2379";
    settings.endpoints.push_back(*std::move(url));
  }

  return settings;
}

server::AuditLog::Settings audit_settings(const AgentConfig& config, const Folders& folders) {
  const formats::AuditSink sink =
      config.audit.sink.empty() ? formats::AuditSink{} : config.audit.sink.begin()->second;
  return {sink.path.empty() ? folders.data / "audit" / "audit.log" : os::Path(sink.path),
          parse_integer<mode_t>(sink.mode, 8).value_or(0600),
          sink.delivery_guarantee == "enforced",
          sink.rotate_bytes,
          sink.rotate_duration,
          sink.rotate_max_files};
}

Result<Strings> servers_of(const AgentConfig& config) {
  Strings servers;
  for (const Strings* list : {&config.client.servers, &config.client.server_join.retry_join}) {
    for (const std::string& text : *list) {
      if (is_discovery(text)) {
        TRY(check_discovery(text));
        servers.push_back(text);
        continue;
      }
      const Result<net::Endpoint> server = net::parse_endpoint(text, formats::kDefaultRpcPort);
      if (!server) return invalid("the client's servers: {}", server.error().message);
      servers.push_back(server->text());
    }
  }
  return servers;
}

std::vector<net::Endpoint> http_endpoints(const AgentConfig& config) {
  const std::string hosts = address_to_bind(config, config.addresses.http);
  std::vector<net::Endpoint> endpoints;
  for (const std::string& host : contains(hosts, "{{") ? Strings{hosts} : split(hosts, " "))
    endpoints.push_back({host, config.ports.http});
  return endpoints;
}

net::Endpoint rpc_endpoint(const AgentConfig& config) {
  return {address_to_bind(config, config.addresses.rpc),
          config.ports.rpc.value_or(formats::kDefaultRpcPort)};
}

api::Identity identity_of(const AgentConfig& config) {
  api::Identity identity{config.name,
                         config.region,
                         config.datacenter,
                         {ascii_lower(client::host_name())},
                         config.tls.http};
  if (const auto advertised = net::parse_url("http://" + ascii_lower(config.advertise.http)))
    identity.host_names.push_back(advertised->host);
  return identity;
}

Result<server::Server::Member> member_of(const AgentConfig& config, int rpc_port) {
  net::Endpoint rpc{rpc_endpoint(config).host, rpc_port};
  if (!config.advertise.rpc.empty()) rpc = TRY(net::parse_endpoint(config.advertise.rpc, rpc_port));
  if (!config.server.etcd.endpoints.empty() && (rpc.host == "0.0.0.0" || rpc.host == "::"))
    return invalid(
        "set advertise.rpc to the address at which nodes and the other servers reach this one");
  return server::Server::Member{config.name,       rpc.text(),     config.region,
                                config.datacenter, DROVER_VERSION, config.acl.enabled};
}

}  // namespace drover::agent
