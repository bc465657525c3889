#include "agent/check.h"

#include "agent/addresses.h"
#include "agent/ports.h"
#include "agent/settings.h"
#include "agent/telemetry.h"
#include "io/os/log.h"
#include "io/os/log_outputs.h"

namespace drover::agent {

namespace {

using formats::AgentConfig;

Status check_own_node(const AgentConfig& config) {
  const AgentConfig::Client& client = config.client;
  if (config.datacenter.find_first_of(std::string_view("*\0", 2)) != std::string::npos)
    return invalid("a datacenter's name cannot hold \"*\" or a null character");
  if (const Status named = model::check_scope_name(client.node_pool); !named)
    return invalid("node_pool: {}", named.error().message);
  if (client.node_pool == "all") return invalid("a node cannot join the node pool \"all\"");
  for (const auto& [what, reserved, total] :
       {std::tuple("cpu", client.reserved.cpu, client.cpu_total_compute),
        {"memory", client.reserved.memory, client.memory_total_mb},
        {"disk", client.reserved.disk, client.disk_total_mb}}) {
    if (total > 0 && reserved > total)
      return invalid("the client block reserves more {} than the node has", what);
  }
  return {};
}

Status check_server_files(const AgentConfig& config) {
  if (const auto etcd = TRY(etcd_of(config))) TRY(net::Tls::load(etcd->tls));
  if (!config.server.variables_key_file.empty())
    TRY(os::read_file(config.server.variables_key_file));
  return {};
}

Status check_folder(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored) || std::filesystem::is_directory(path, ignored))
    return {};
  return invalid("{} is not a folder", path);
}

}  // namespace

Status check(const AgentConfig& config, bool dev) {
  if (!config.server.enabled && !config.client.enabled)
    return invalid("enable the server or the client in the configuration, or use -dev");
  if (!config.server.enabled && TRY(servers_of(config)).empty())
    return invalid(
        "a client needs servers: set client {{ servers = [\"HOST:4647\"] }}, or -servers");
  if (config.client.min_dynamic_port > config.client.max_dynamic_port)
    return invalid("min_dynamic_port is above max_dynamic_port");
  if (config.data_dir.empty() && !dev) return invalid("set data_dir, or use -dev");
  if (!config.data_dir.empty() && !config.data_dir.starts_with('/'))
    return invalid("data_dir must be an absolute path, not {}", quote(config.data_dir));
  if (config.client.enabled) TRY(check_own_node(config));
  TRY(log::syslog_facility(config.syslog_facility));
  TRY(check_sinks(config.telemetry));
  TRY(Ports::check(config));
  if (!config.server.enabled) return {};
  TRY(check_etcd(config));
  TRY(etcd_of(config));
  TRY(member_of(config, rpc_endpoint(config).port));
  return {};
}

Result<Strings> validate(AgentConfig config) {
  warn_of_meaningless(config);
  Strings lacks;
  const auto note = [&](const auto& outcome) {
    if (!outcome) lacks.push_back(outcome.error().message);
  };
  const Status resolved = resolve_addresses(config);
  if (!resolved && resolved.error().code == Error::Code::kInvalid) return Failure(resolved.error());
  note(resolved);
  // What another machine will fill in cannot be judged here.
  if (contains(config.advertise.rpc, "{{")) config.advertise.rpc = "elsewhere";
  for (std::string* host : {&config.bind_addr, &config.addresses.http, &config.addresses.rpc}) {
    if (contains(*host, "{{")) *host = "127.0.0.1";
  }
  TRY(check(config, false));
  net::Loop loop;
  note(Ports::open(loop, config));
  if (config.server.enabled) note(check_server_files(config));
  for (const std::string& path :
       {config.data_dir, config.client.alloc_dir, config.client.state_dir, config.server.data_dir})
    note(check_folder(path));
  if (config.client.enabled && resolved) {
    const client::Client::Settings settings = client_settings(config, {});
    note(client::fingerprint(settings.host.runner.node, settings.survey, "/"));
  }
  return lacks;
}

void warn_of_meaningless(const AgentConfig& config) {
  if (!config.meaningless.empty())
    log::warn("these settings have no meaning in Drover: {}", join(config.meaningless, ", "));
}

}  // namespace drover::agent
