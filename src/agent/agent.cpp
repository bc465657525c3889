#include "agent/agent.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "api/api.h"
#include "client/fingerprint.h"
#include "os/log.h"
#include "os/system.h"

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

client::Client::Settings client_settings(const AgentConfig& config, const os::Path& data_dir) {
  const AgentConfig::Client& client = config.client;
  std::error_code ignored;  // The shim is then not found, which names the place that was tried.
  Strings denied = option_list(config, "env.denylist");
  if (denied.empty()) {
    denied = {"DROVER_TOKEN",      "NOMAD_TOKEN",
              "NOMAD_LICENSE",     "CONSUL_TOKEN",
              "CONSUL_HTTP_TOKEN", "VAULT_TOKEN",
              "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY",
              "AWS_SESSION_TOKEN", "GOOGLE_APPLICATION_CREDENTIALS"};
  }
  std::ranges::copy(config.raw_exec.denied_envvars, std::back_inserter(denied));
  return {
      .node = {.name = config.name,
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
               .max_kill_timeout = client.max_kill_timeout},
      .network_interface = client.network_interface,
      .state_dir = data_dir / "client",
      .alloc_root = data_dir / "alloc",
      .shim_program =
          std::filesystem::read_symlink("/proc/self/exe", ignored).replace_filename("drover-shim"),
      .denied_variables = std::move(denied)};
}

api::Identity identity_of(const AgentConfig& config) {
  const std::string& chosen =
      config.addresses.http.empty() ? config.bind_addr : config.addresses.http;
  api::Identity identity{config.name,       config.region,
                         config.datacenter, chosen == "localhost" ? "127.0.0.1" : chosen,
                         config.ports.http, {ascii_lower(client::host_name())}};
  if (const auto advertised = net::parse_url("http://" + ascii_lower(config.advertise.http))) {
    identity.host_names.push_back(advertised->host);
  }
  return identity;
}

// The kernel drops the lock when its holder dies, however it dies.
Result<os::Fd> lock(const os::Path& data_dir) {
  os::Fd file = TRY(os::open_file(data_dir / "lock", O_RDWR | O_CREAT));
  if (flock(file.get(), LOCK_EX | LOCK_NB) == 0) return file;
  if (errno != EWOULDBLOCK) return os::system_error(data_dir.native());
  return unavailable("the data_dir {} is in use by another agent", data_dir.native());
}

void handle_signals(net::Loop& loop, client::Client* stop_first) {
  std::signal(SIGPIPE, SIG_IGN);
  loop.on_signal(SIGCHLD, [] {
    while (waitpid(-1, nullptr, WNOHANG) > 0) {
    }
  });
  const auto leave = [&loop, stop_first,
                      urgency = std::make_shared<model::Urgency>(model::Urgency::kGraceful)] {
    if (stop_first == nullptr) {
      log::info("exiting; any tasks keep running");
      loop.stop();
      return;
    }
    log::info("stopping all tasks; signal again to kill them now");
    stop_first->stop_everything(std::exchange(*urgency, model::Urgency::kNow),
                                [&loop] { loop.stop(); });
  };
  loop.on_signal(SIGINT, leave);
  loop.on_signal(SIGTERM, leave);
  // A dev agent whose terminal has closed must leave nothing behind.
  loop.on_signal(
      SIGHUP, stop_first != nullptr ? net::Callback(leave) : [] {
        log::warn(
            "reloading the configuration is not supported yet; restart the agent, which leaves "
            "tasks running");
      });
}

Status serve(const AgentConfig& config, const os::Path& data_dir, bool dev) {
  const os::Fd data_lock = TRY(lock(data_dir));
  net::Loop loop;
  TRY(os::make_directory(data_dir / "server", 0700));
  const auto server =
      TRY(server::Server::open(loop, TRY(store::open_sqlite(data_dir / "server" / "state.db"))));
  std::unique_ptr<client::Client> client;
  net::Worker worker(loop);
  api::Agent agent{loop, worker, *server, nullptr, identity_of(config)};
  const api::Identity& self = agent.identity;
  const auto http = TRY(net::HttpServer::listen(
      loop, self.address, self.port, [&](net::Request request, auto exchange) {
        api::serve(agent, std::move(request), std::move(exchange));
      }));
  if (config.client.enabled) {
    client = TRY(client::Client::open(loop, client_settings(config, data_dir), [&] {
      auto [near, far] = net::make_local_channel(loop);
      server->accept(std::move(far));
      return std::move(near);
    }));
    agent.client = client.get();
  }
  handle_signals(loop, dev ? client.get() : nullptr);
  log::info("Drover {} is listening on {} port {}, with its data in {}", DROVER_VERSION,
            self.address, self.port, data_dir.native());
  if (!self.address.starts_with("127.") && self.address != "::1") {
    log::warn(
        "there is no access control yet: anyone who can reach this port can run commands here");
  }
  loop.run();
  return {};
}

Status serve_from_temporary_folder(const AgentConfig& config) {
  const char* parent = std::getenv("TMPDIR");
  std::string folder =
      os::Path(parent == nullptr || *parent == '\0' ? "/tmp" : parent) / "drover-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr || chmod(folder.c_str(), 0711) != 0)
    return os::system_error(folder);
  const os::Path data_dir = std::filesystem::canonical(folder);
  const Status served = serve(config, data_dir, true);
  const Status removed = os::remove_tree(data_dir);
  return served ? removed : served;
}

}  // namespace

Status run(AgentConfig config, bool dev) {
  if (config.name.empty()) config.name = client::host_name();
  if (!config.server.enabled) {
    return config.client.enabled
               ? invalid(
                     "a client on its own is not supported yet: add server {{ enabled = true }}")
               : invalid("enable the server and the client in the configuration, or use -dev");
  }
  if (config.client.min_dynamic_port > config.client.max_dynamic_port) {
    return invalid("min_dynamic_port is above max_dynamic_port");
  }
  if (config.data_dir.empty()) {
    return dev ? serve_from_temporary_folder(config) : invalid("set data_dir, or use -dev");
  }
  if (!config.data_dir.starts_with('/'))
    return invalid("data_dir must be an absolute path, not {}", quote(config.data_dir));
  TRY(os::make_directory(config.data_dir, 0711));
  return serve(config, std::filesystem::canonical(config.data_dir), dev);
}

}  // namespace drover::agent
