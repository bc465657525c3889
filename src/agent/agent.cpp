#include "agent/agent.h"

#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "agent/api/api.h"
#include "agent/client/fingerprint.h"
#include "agent/client/fingerprint_aws.h"
#include "agent/ports.h"
#include "agent/self_drain.h"
#include "agent/settings.h"
#include "io/os/lock.h"
#include "io/os/log.h"
#include "io/os/service_manager.h"
#include "io/os/system.h"

namespace drover::agent {
namespace {

using formats::AgentConfig;

void prepare_for_signals(net::Loop& loop) {
  std::signal(SIGPIPE, SIG_IGN);
  loop.on_signal(SIGCHLD, [] {
    while (waitpid(-1, nullptr, WNOHANG) > 0) {
    }
  });
}

// A `drain_on_shutdown` block applies to every signal, unless the configuration says on which
// signals to leave.
bool drains_on(int signal, const AgentConfig& config) {
  if (!config.client.drain_on_shutdown) return false;
  if (!config.leave_on_interrupt && !config.leave_on_terminate) return true;
  return (signal == SIGINT ? config.leave_on_interrupt : config.leave_on_terminate).value_or(false);
}

// The parts of an agent, in the order in which they depend on each other.
class Parts {
 public:
  Parts(const AgentConfig& config, const ReadConfig& read_config, os::Path data_dir)
      : config_(config), read_config_(read_config), data_dir_(std::move(data_dir)) {}
  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;
  ~Parts() {
    if (server_ != nullptr) server_->close();
  }

  Status run(bool dev) {
    ports_ = TRY(Ports::open(loop_, config_));
    if (config_.audit.enabled)
      audit_ = TRY(server::AuditLog::open(loop_, audit_settings(config_, data_dir_)));
    agent_.identity = identity_of(config_);
    agent_.acl = config_.acl;
    agent_.bootstrap_reset_file = data_dir_ / "server" / "acl-bootstrap-reset";
    agent_.audit = audit_.get();
    agent_.most_queued_writes = config_.limits.max_queued_writes;
    agent_.serves_page = config_.ui.enabled;
    if (config_.server.enabled) TRY(start_server(dev));
    TRY(ports_->listen_for_http(
        [this](const net::Endpoint& user) { return handler_for({.address = user.text()}); },
        [this](const net::Request& request) { return api::largest_body(agent_, request); }));
    if (config_.client.enabled) TRY(start_client());
    prepare_for_signals(loop_);
    for (const int signal : {SIGINT, SIGTERM, SIGUSR2})
      loop_.on_signal(signal, [this, signal, dev] { leave(signal, dev); });
    // A dev agent whose terminal has closed must leave nothing behind.
    const bool hangs_up = dev && !config_.tls.http && !config_.tls.rpc;
    loop_.on_signal(SIGHUP, [this, hangs_up] {
      if (hangs_up) {
        leave(SIGHUP, true);
      } else {
        reload();
      }
    });
    log::info("Drover {} has started, with its data in {}", DROVER_VERSION, data_dir_.native());
    service_manager_.say_ready();
    loop_.run();
    return outcome_;
  }

 private:
  void reload() {
    if (audit_ != nullptr) audit_->reopen();
    const Status reloaded = read_config_().and_then(
        [this](const AgentConfig& next) { return ports_->reload(next.tls); });
    if (reloaded)
      log::info(
          "reloaded the certificates and the log level; other settings change with a restart");
    if (!reloaded)
      log::error("cannot reload, so the certificates stay as they were: {}",
                 reloaded.error().message);
  }

  void leave(int signal, bool dev) {
    service_manager_.say_stopping();
    const net::Callback exit = [this] { loop_.stop(); };
    if (dev && client_ != nullptr) {
      log::info("stopping all tasks; signal again to kill them now");
      client_->stop_everything(
          std::exchange(is_leaving_, true) ? model::Urgency::kNow : model::Urgency::kGraceful,
          exit);
      return;
    }
    // SIGUSR2 announces a restart, and a second signal asks for an immediate exit. Neither waits
    // for work to stop.
    const bool may_stop_work =
        client_ != nullptr && signal != SIGUSR2 && !std::exchange(is_leaving_, true);
    const bool ends_machine = may_stop_work && service_manager_.is_shutting_down();
    const net::Callback finish = [this, exit, ends_machine] {
      if (ends_machine) {
        service_manager_.ask_for_time(node::kLongestShutdown + 1min);
        client_->shut_down(exit);
      } else {
        log::info("exiting; any tasks keep running");
        exit();
      }
    };
    if (may_stop_work && drains_on(signal, config_)) {
      AgentConfig::DrainOnShutdown drain = *config_.client.drain_on_shutdown;
      if (ends_machine) drain.deadline = std::min(drain.deadline, node::kLongestShutdown);
      service_manager_.ask_for_time(drain.deadline + 1min);
      drain_self(agent_, drain, finish);
    } else {
      finish();
    }
  }

  net::HttpHandler handler_for(const api::Sender& sender) {
    return [this, sender](net::Request request, std::shared_ptr<net::Exchange> exchange) {
      api::serve(agent_, sender, std::move(request), std::move(exchange));
    };
  }

  Status start_server(bool dev) {
    const std::optional<store::etcd::Settings> etcd = TRY(etcd_of(config_));
    const auto accept = [this](auto channel, auto proof) {
      server_->accept(std::move(channel), proof);
    };
    Result<int> port = ports_->listen_for_agents(rpc_endpoint(config_), accept);
    if (!port && dev && !config_.ports.rpc)
      port = ports_->listen_for_agents({rpc_endpoint(config_).host, 0}, accept);
    const auto serve = [this](Uuid node, net::Request request,
                              std::shared_ptr<net::Exchange> exchange) {
      api::serve(agent_, {.kind = api::Sender::Kind::kAgent, .node = node}, std::move(request),
                 std::move(exchange));
    };
    server_ = std::make_unique<server::Server>(
        loop_, server::Server::Settings{
                   config_.cluster, static_cast<std::size_t>(config_.server.event_buffer_size),
                   serve, key_file_of(config_, data_dir_), TRY(member_of(config_, TRY(port))),
                   audit_.get(), config_.server.discards_variables});
    agent_.server = server_.get();
    TRY(os::make_directory(data_dir_ / "server", 0700));
    const os::Path file = data_dir_ / "server" / "state.db";
    if (!etcd) return server_->start_alone(file);
    if (std::filesystem::exists(file))
      log::warn(
          "{} is not used, since the state is in etcd. A snapshot is the way to move it there",
          file.native());
    return server_->start_with_others(*etcd, std::bind_front(&Ports::dial, ports_.get()),
                                      [this](const Error& error) {
                                        outcome_ = Failure(error);
                                        loop_.stop();
                                      });
  }

  std::unique_ptr<net::Channel> dial(const std::string& server) {
    if (server_ == nullptr || (!server.empty() && server != server_->self().address))
      return ports_->dial(server);
    auto [near, far] = net::make_local_channel(loop_);
    server_->accept(std::move(far), protocol::ServerHost::Proof::kNode);
    return std::move(near);
  }

  // Each server's trouble is logged when it changes, not at every try.
  void note_connection(const std::string& server, const Status& status) {
    if (status) {
      troubles_.clear();
      if (server_ == nullptr || server_->ensemble() != nullptr)
        log::info("joined the server at {}", server);
    } else if (std::exchange(troubles_[server], status.error().message) != status.error().message) {
      log::warn("no connection to the server at {}: {}; work goes on, and it will be tried again",
                server, status.error().message);
    }
  }

  Status start_client() {
    client::Client::Settings settings = client_settings(config_, data_dir_);
    if (config_.client.fingerprint_aws) TRY(client::fingerprint_aws(settings.host.runner.node));
    settings.host.servers = server_ == nullptr ? TRY(servers_of(config_)) : Strings{""};
    settings.host.join_token =
        config_.join_token.empty()
            ? os::read_value(data_dir_ / "client" / "intro_token.jwt").value_or("")
            : std::string(trim(clean_text(config_.join_token)));
    client_ = TRY(client::Client::open(
        loop_, std::move(settings),
        {std::bind_front(&Parts::dial, this), handler_for({api::Sender::Kind::kLeader}),
         std::bind_front(&Parts::note_connection, this)}));
    agent_.client = client_.get();
    return {};
  }

  const AgentConfig& config_;
  const ReadConfig& read_config_;
  os::Path data_dir_;
  StringMap troubles_;
  bool is_leaving_ = false;
  Status outcome_;
  os::ServiceManager service_manager_;
  net::Loop loop_;
  std::unique_ptr<Ports> ports_;
  std::unique_ptr<server::AuditLog> audit_;
  std::unique_ptr<server::Server> server_;
  std::unique_ptr<client::Client> client_;
  net::Worker worker_{loop_};
  net::BlockingTasks blocking_tasks_{loop_};
  api::Agent agent_{loop_, worker_, blocking_tasks_};
};

Status serve(const AgentConfig& config, const ReadConfig& read_config, const os::Path& data_dir,
             bool dev) {
  const os::Fd data_lock = TRY(os::lock_folder(data_dir, "agent"));
  return Parts(config, read_config, data_dir).run(dev);
}

Status serve_from_temporary_folder(const AgentConfig& config, const ReadConfig& read_config) {
  std::string folder = os::Path(os::variable("TMPDIR", "/tmp")) / "drover-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr || chmod(folder.c_str(), 0711) != 0)
    return os::system_error(folder);
  const os::Path data_dir = std::filesystem::canonical(folder);
  const Status served = serve(config, read_config, data_dir, true);
  std::error_code ignored;
  for (const os::Path& alloc_dir : std::filesystem::directory_iterator(data_dir / "alloc", ignored))
    std::ignore = client::remove_secrets(alloc_dir);  // Unmounts the secrets folders.
  const Status removed = os::remove_tree(data_dir);
  return served ? removed : served;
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
  TRY(Ports::check(config));
  return config.server.enabled ? check_etcd(config) : Status();
}

Status run(const ReadConfig& read_config, bool dev) {
  AgentConfig config = TRY(read_config());
  if (config.name.empty()) config.name = client::host_name();
  TRY(check(config, dev));
  os::raise_open_file_limit();
  if (config.data_dir.empty()) return serve_from_temporary_folder(config, read_config);
  TRY(os::make_directory(config.data_dir, 0711));
  return serve(config, read_config, std::filesystem::canonical(config.data_dir), dev);
}

}  // namespace drover::agent
