#include "agent/agent.h"

#include <algorithm>

#include "agent/check.h"
#include "agent/fleet.h"
#include "io/os/directory.h"
#include "io/os/log.h"
#include "programs/cli/command.h"
#include "programs/cli/output.h"
#include "programs/cli/session.h"

namespace drover::cli {
namespace {

using formats::AgentConfig;

Result<Strings> config_files(const Strings& paths) {
  Strings files;
  for (const std::string& path : paths) {
    const Result<os::Directory> directory = os::Directory::open(path);
    if (!directory) {
      files.push_back(path);
      continue;
    }
    for (const std::string& name : TRY(directory->list(""))) {
      if (!name.starts_with('.') && (name.ends_with(".hcl") || name.ends_with(".json")))
        files.push_back(os::Path(path) / name);
    }
  }
  return files;
}

void apply_vault_flags(const Invocation& invocation, model::VaultConfigs& vaults) {
  using model::VaultConfig;
  const std::string usual(model::kDefaultVault);
  for (const auto& [flag, setting] : {std::pair("vault-address", &VaultConfig::address),
                                      {"vault-namespace", &VaultConfig::namespace_},
                                      {"vault-create-from-role", &VaultConfig::create_from_role},
                                      {"vault-ca-file", &VaultConfig::ca_file},
                                      {"vault-ca-path", &VaultConfig::ca_path},
                                      {"vault-cert-file", &VaultConfig::cert_file},
                                      {"vault-key-file", &VaultConfig::key_file},
                                      {"vault-tls-server-name", &VaultConfig::tls_server_name}}) {
    if (invocation.given(flag)) vaults[usual].*setting = invocation.value(flag);
  }
  if (invocation.given("vault-enabled")) vaults[usual].enabled = invocation.on("vault-enabled");
  if (invocation.given("vault-tls-skip-verify"))
    vaults[usual].tls_skip_verify = invocation.on("vault-tls-skip-verify");
}

Flags with_vault_flags(Flags flags) {
  flags.insert(flags.end(), {{"vault-enabled", "",
                              "This and the next flags set keys of the default vault block."},
                             {"vault-address", "URL", "Its address."},
                             {"vault-namespace", "NAME", "Its namespace."},
                             {"vault-create-from-role", "NAME", "Its create_from_role."},
                             {"vault-ca-file", "FILE", "Its ca_file."},
                             {"vault-ca-path", "PATH", "Its ca_path."},
                             {"vault-cert-file", "FILE", "Its cert_file."},
                             {"vault-key-file", "FILE", "Its key_file."},
                             {"vault-tls-server-name", "NAME", "Its tls_server_name."},
                             {"vault-tls-skip-verify", "", "Its tls_skip_verify."}});
  return flags;
}

Status apply_flags(const Invocation& invocation, AgentConfig& config) {
  for (const auto& [flag, setting] : {std::pair("data-dir", &config.data_dir),
                                      {"bind", &config.bind_addr},
                                      {"node", &config.name},
                                      {"dc", &config.datacenter},
                                      {"region", &config.region},
                                      {"log-level", &config.log_level},
                                      {"node-class", &config.client.node_class},
                                      {"node-pool", &config.client.node_pool},
                                      {"alloc-dir", &config.client.alloc_dir},
                                      {"state-dir", &config.client.state_dir},
                                      {"network-interface", &config.client.network_interface}}) {
    *setting = invocation.value(flag, *setting);
  }
  if (invocation.on("log-json")) config.log_json = true;
  if (invocation.on("server")) config.server.enabled = true;
  if (invocation.on("client")) config.client.enabled = true;
  for (const auto& [key, value] : TRY(invocation.pairs("meta"))) config.client.meta[key] = value;
  if (invocation.given("servers")) config.client.servers = split(invocation.value("servers"), ",");
  std::ranges::move(invocation.values("retry-join"),
                    std::back_inserter(config.client.server_join.retry_join));
  config.server.bootstrap_expect =
      static_cast<int>(TRY(invocation.number("bootstrap-expect", config.server.bootstrap_expect)));
  apply_vault_flags(invocation, config.cluster.vaults);
  if (invocation.on("acl-enabled")) config.acl.enabled = true;
  config.server.discards_variables = invocation.on("discard-variables");
  config.join_token = api_setting(invocation, "client-intro-token", "CLIENT_INTRO_TOKEN");
  return {};
}

Result<AgentConfig> read_config(const Invocation& invocation, const Strings& paths) {
  AgentConfig config;
  if (invocation.on("dev")) {
    config.server.enabled = config.client.enabled = config.plugins.raw_exec.enabled = true;
    config.client.network_interface = "lo";
  }
  Strings& meaningless = config.meaningless;
  for (const std::string& file : TRY(config_files(paths))) {
    std::ranges::move(TRY(formats::merge_agent_config(file, TRY(os::read_file(file)), config)),
                      std::back_inserter(meaningless));
  }
  TRY(apply_flags(invocation, config));
  for (const std::string& key : meaningless) {
    // Ignoring a join setting would make each of the servers run a cluster of its own.
    if (key.starts_with("server.") && key.ends_with("_join") &&
        config.server.etcd.endpoints.empty() && config.server.bootstrap_expect <= 1)
      return invalid("{} is not supported: servers find each other through server.etcd", key);
  }
  TRY(log::start(config.log_level, config.log_json));
  return config;
}

ExitCode run_agent(const Invocation& invocation) {
  TRY(agent::run([&] { return read_config(invocation, invocation.values("config")); },
                 invocation.on("dev")));
  return 0;
}

ExitCode validate_config(const Invocation& invocation) {
  for (const std::string& lack :
       TRY(agent::validate(TRY(read_config(invocation, invocation.arguments())))))
    complain("Warning: an agent would not start on this machine: {}\n", lack);
  print("Configuration is valid!\n");
  return 0;
}

Result<net::Endpoint> rpc_address(Session& session) {
  const std::string leader = to_display_text(TRY(session.get("status/leader")));
  if (leader.empty()) return unavailable("No cluster leader");
  net::Endpoint server = TRY(net::parse_endpoint(leader, formats::kDefaultRpcPort));
  if (server.host == "0.0.0.0" || server.host == "::") server.host = session.server().host;
  return server;
}

ExitCode run_fleet(const Invocation& invocation) {
  constexpr std::int64_t kMostNodes = 25'000;  // Each takes one of this machine's local ports.
  constexpr std::int64_t kDiskMb = 1'000'000;
  const std::int64_t count = TRY(invocation.number("nodes", 0));
  if (!invocation.given("nodes")) return invalid("say how many, with -nodes");
  if (count < 1 || count > kMostNodes) return invalid("-nodes must be from 1 to {}", kMostNodes);
  agent::FleetConfig config{.count = static_cast<int>(count),
                            .node = {.name = invocation.value("name", "fake"),
                                     .region = "global",
                                     .node_class = invocation.value("node-class"),
                                     .node_pool = invocation.value("node-pool", "default"),
                                     .meta = TRY(invocation.pairs("meta")),
                                     .total = {TRY(invocation.number("cpu", 16'000)),
                                               TRY(invocation.number("memory", 65'536)), kDiskMb}},
                            .datacenters = split(invocation.value("datacenters", "dc1"), ","),
                            .run_for = parse_duration(invocation.value("run-for"))};
  if (invocation.given("run-for") && config.run_for.value_or(-1s) < 0s)
    return invalid("the flag -run-for takes a duration, as in 5s");
  Session session = TRY(Session::open(invocation));
  config.server = TRY(rpc_address(session));
  config.join_token = api_setting(invocation, "client-intro-token", "CLIENT_INTRO_TOKEN");
  if (net::Tls::Settings tls = TRY(tls_settings(invocation)); !tls.cert_file.empty()) {
    tls.server_name = net::role_name("server", invocation.value("region", "global"));
    config.tls = TRY(net::Tls::load(tls));
  }
  TRY(log::start("info"));
  TRY(agent::run_fleet(config));
  return 0;
}

}  // namespace

Commands agent_commands() {
  const Flag intro_token{"client-intro-token", "SECRET",
                         "A join token. Default: DROVER_CLIENT_INTRO_TOKEN."};
  return {{"agent", "", "Run a server, a client or both",
           "Later configuration files win over earlier ones, and flags win over all. On SIGINT or\n"
           "SIGTERM the agent exits and its tasks keep running; a -dev agent stops them first.",
           with_vault_flags(
               {{"dev", "", "Server and client, with raw_exec on and a temporary data folder."},
                {"discard-variables", "",
                 "Delete the variables that the key does not open, if theirs is lost."},
                {"config", "PATH", "A file, or a folder of .hcl and .json files. May repeat."},
                {"data-dir", "PATH", "Where state and allocations are kept."},
                {"alloc-dir", "PATH", "Where allocations are kept instead."},
                {"state-dir", "PATH", "Where the client's state is kept instead."},
                {"server", "", "Enable the server."},
                {"client", "", "Enable the client."},
                {"servers", "A,B", "For a client: its servers, each as HOST or HOST:PORT."},
                {"bootstrap-expect", "N", "Above 1, it needs server.etcd."},
                {"acl-enabled", "", "Enable ACLs."},
                {"retry-join", "ENTRY", "For a client: one more entry of retry_join. May repeat."},
                intro_token,
                {"bind", "ADDRESS", "Where to listen. Default: 127.0.0.1."},
                {"node", "NAME", "Default: the host name."},
                {"dc", "NAME", "Default: dc1."},
                {"region", "NAME", "Default: global."},
                {"node-class", "NAME", "For constraints on ${node.class}."},
                {"node-pool", "NAME", "Default: default."},
                {"meta", "KEY=VALUE", "For ${meta.KEY}. May repeat."},
                {"network-interface", "NAME", "Whose address tasks' ports get."},
                {"log-level", "LEVEL", "trace, debug, info, warn, error or off."},
                {"log-json", "", "Log one JSON object on each line."}}),
           run_agent, false},
          {"config validate",
           "PATH...",
           "Check an agent's configuration without starting it",
           "Each PATH is as for `agent -config`. A mistake in the text is an error. What only "
           "this\nmachine lacks, such as a certificate or an interface, is a warning. No port is "
           "tried.",
           {},
           validate_config,
           false},
          {"fleet",
           "",
           "Join fake nodes to a cluster, to try it at scale",
           "They speak the real protocol and offer every driver, but start no process. Real "
           "jobs\nwill be placed on them too, so use a cluster that has none. With -client-cert, "
           "they use\nTLS, and it must be a node's certificate.",
           {{"nodes", "N", "How many."},
            {"name", "PREFIX", "They are named PREFIX-0 and so on. Default: fake."},
            {"datacenters", "A,B", "Dealt to them in turn. Default: dc1."},
            {"cpu", "MHZ", "Of each. Default: 16000."},
            {"memory", "MB", "Of each. Default: 65536."},
            {"meta", "KEY=VALUE", "May repeat. In a value, {n} is the node's number."},
            {"node-class", "NAME", "For constraints on ${node.class}."},
            {"node-pool", "NAME", "Default: default."},
            intro_token,
            {"run-for", "DURATION",
             "Batch tasks succeed after this long. Default: they run until stopped."}},
           run_fleet}};
}

}  // namespace drover::cli
