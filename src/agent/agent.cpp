#include "agent/agent.h"

#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "agent/addresses.h"
#include "agent/api/api.h"
#include "agent/check.h"
#include "agent/client/fingerprint.h"
#include "agent/client/fingerprint_aws.h"
#include "agent/discovery.h"
#include "agent/ports.h"
#include "agent/self_drain.h"
#include "agent/settings.h"
#include "agent/telemetry.h"
#include "io/os/log.h"
#include "io/os/log_outputs.h"
#include "io/os/service_manager.h"
#include "io/os/spawn.h"
#include "io/os/system.h"

namespace drover::agent {
namespace {

using formats::AgentConfig;

void prepare_for_signals(net::Loop& loop) {
  std::signal(SIGPIPE, SIG_IGN);
  loop.on_signal(SIGCHLD, os::reap_children);
}

// A `drain_on_shutdown` block applies to every signal, unless the configuration says on which
// signals to leave.
bool drains_on(int signal, const AgentConfig& config) {
  if (!config.client.drain_on_shutdown) return false;
  if (!config.leave_on_interrupt && !config.leave_on_terminate) return true;
  return (signal == SIGINT ? config.leave_on_interrupt : config.leave_on_terminate).value_or(false);
}

Result<std::vector<std::shared_ptr<void>>> open_log_outputs(const AgentConfig& config) {
  const log::Level level = TRY(log::level_named(config.log_level));
  std::vector<std::shared_ptr<void>> outputs;
  if (!config.log_file.empty()) {
    const os::Path path = std::filesystem::absolute(
        config.log_file + (config.log_file.ends_with('/') ? "nomad.log" : ""));
    outputs.push_back(log::add_output(
        level, TRY(log::file_output({path, config.log_json, config.log_rotate_bytes,
                                     config.log_rotate_duration, config.log_rotate_max_files}))));
  }
  if (config.enable_syslog)
    outputs.push_back(log::add_output(
        level, TRY(log::syslog_output(TRY(log::syslog_facility(config.syslog_facility)),
                                      config.log_json))));
  return outputs;
}

// The parts of an agent, in the order in which they depend on each other.
class Parts {
 public:
  Parts(const AgentConfig& config, const ReadConfig& read_config, const Folders& folders)
      : config_(config), read_config_(read_config), folders_(folders) {}
  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;
  ~Parts() {
    if (server_ != nullptr) server_->close();
  }

  Status run(bool dev) {
    log_outputs_ = TRY(open_log_outputs(config_));
    warn_of_meaningless(config_);
    ports_ = TRY(Ports::open(loop_, config_));
    if (config_.audit.enabled)
      audit_ = TRY(server::AuditLog::open(loop_, audit_settings(config_, folders_)));
    agent_.identity = identity_of(config_);
    agent_.identity.bind_address = config_.bind_addr;
    agent_.identity.data_dir = folders_.data;
    agent_.acl = config_.acl;
    agent_.bootstrap_reset_file = folders_.server / "acl-bootstrap-reset";
    agent_.audit = audit_.get();
    agent_.most_queued_writes = config_.limits.max_queued_writes;
    agent_.serves_page = config_.ui.enabled;
    agent_.response_headers = config_.http_api_response_headers;
    agent_.telemetry = config_.telemetry;
    if (config_.server.enabled) TRY(start_server(dev));
    TRY(ports_->listen_for_http(
        [this](const net::Endpoint& user) { return handler_for({.address = user.text()}); },
        [this](const net::Request& request) { return api::largest_body(agent_, request); }));
    if (config_.client.enabled) TRY(start_client());
    if (config_.telemetry.is_on()) telemetry_ = std::make_unique<Telemetry>(agent_);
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
    log::info("Drover {} has started, with its data in {}", DROVER_VERSION, folders_.data.native());
    service_manager_.say_ready();
    loop_.run();
    return outcome_;
  }

 private:
  void reload() {
    if (audit_ != nullptr) audit_->reopen();
    if (client_ != nullptr) client_->reload_certificates();
    const Status reloaded = read_config_().and_then([this](const AgentConfig& next) -> Status {
      log_outputs_ = TRY(open_log_outputs(next));
      warn_of_meaningless(next);
      return ports_->reload(next.tls);
    });
    if (reloaded)
      log::info(
          "reloaded the certificates and the log's settings; other settings change with a restart");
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
    if (etcd) TRY(net::Tls::load(etcd->tls));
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
                   serve, key_file_of(config_, folders_), TRY(member_of(config_, TRY(port))),
                   audit_.get(), config_.server.discards_variables});
    agent_.server = server_.get();
    TRY(os::make_directory(folders_.server, 0700));
    const os::Path file = folders_.server / "state.db";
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
    if (is_discovery(server)) return discovery_.dial(server);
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
    client::Client::Settings settings = client_settings(config_, folders_);
    if (config_.client.fingerprint_aws) TRY(client::fingerprint_aws(settings.host.runner.node));
    settings.host.runner.credentials.vaults = config_.cluster.vaults;
    settings.serve_task = handler_for({.address = "task API", .is_task = true});
    settings.host.servers = server_ == nullptr ? TRY(servers_of(config_)) : Strings{""};
    settings.host.join_token =
        config_.join_token.empty()
            ? os::read_value(folders_.client / "intro_token.jwt").value_or("")
            : std::string(trim(clean_text(config_.join_token)));
    client_ = TRY(client::Client::open(
        loop_, std::move(settings),
        {std::bind_front(&Parts::dial, this), handler_for({api::Sender::Kind::kLeader}),
         std::bind_front(&Parts::note_connection, this)}));
    agent_.client = client_.get();
    limit_first_join();
    return {};
  }

  // silence: a node that has ever joined may have work to watch, and so never gives up.
  void limit_first_join() {
    const AgentConfig::ServerJoin& join = config_.client.server_join;
    if (join.retry_max <= 0 || join.retry_join.empty()) return;
    loop_.after(join.retry_interval *
                    std::min<std::int64_t>(join.retry_max, 24h * 365 / join.retry_interval),
                [this] {
                  if (client_->runner().membership().cluster) return;
                  outcome_ =
                      unavailable("no server was joined within retry_max times retry_interval");
                  loop_.stop();
                });
  }

  const AgentConfig& config_;
  const ReadConfig& read_config_;
  const Folders& folders_;
  std::vector<std::shared_ptr<void>> log_outputs_;
  StringMap troubles_;
  bool is_leaving_ = false;
  Status outcome_;
  os::ServiceManager service_manager_;
  net::Loop loop_;
  std::unique_ptr<Ports> ports_;
  Discovery discovery_{loop_, config_.client.server_join.retry_interval,
                       [this](const std::string& address) { return ports_->dial(address); }};
  std::unique_ptr<server::AuditLog> audit_;
  std::unique_ptr<server::Server> server_;
  std::unique_ptr<client::Client> client_;
  net::Worker worker_{loop_};
  net::BlockingTasks blocking_tasks_{loop_};
  api::Agent agent_{loop_, worker_, blocking_tasks_};
  std::unique_ptr<Telemetry> telemetry_;
};

Status serve(const AgentConfig& config, const ReadConfig& read_config, const os::Path& data_dir,
             bool dev) {
  const Folders folders = TRY(Folders::claim(config, data_dir));
  return Parts(config, read_config, folders).run(dev);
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

Status run(const ReadConfig& read_config, bool dev) {
  AgentConfig config = TRY(read_config());
  if (config.name.empty()) config.name = client::host_name();
  TRY(resolve_addresses(config));
  TRY(check(config, dev));
  os::raise_open_file_limit();
  if (config.data_dir.empty()) return serve_from_temporary_folder(config, read_config);
  TRY(os::make_directory(config.data_dir, 0711));
  return serve(config, read_config, std::filesystem::canonical(config.data_dir), dev);
}

}  // namespace drover::agent
