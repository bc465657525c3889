#include "agent/agent.h"

#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "agent/self_drain.h"
#include "agent/settings.h"
#include "api/api.h"
#include "client/fingerprint.h"
#include "client/fingerprint_aws.h"
#include "net/listener.h"
#include "os/lock.h"
#include "os/log.h"
#include "os/system.h"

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

// The block alone is enough, unless the configuration also says on which signals to leave.
bool drains_on(int signal, const AgentConfig& config) {
  if (!config.client.enabled || !config.client.drain_on_shutdown) return false;
  if (!config.leave_on_interrupt && !config.leave_on_terminate) return true;
  return (signal == SIGINT ? config.leave_on_interrupt : config.leave_on_terminate).value_or(false);
}

// The parts of an agent, in the order in which they depend on each other.
class Parts {
 public:
  Parts(const AgentConfig& config, os::Path data_dir)
      : config_(config), data_dir_(std::move(data_dir)) {}

  Status run(bool dev) {
    if (config_.server.enabled) TRY(start_server(dev));
    agent_.identity = TRY(identity_of(config_, rpc_ == nullptr ? 0 : rpc_->port()));
    const auto http =
        TRY(listen("HTTP", http_endpoint(config_), [this](os::Fd socket, const net::Endpoint&) {
          net::serve_http(loop_, std::move(socket), handler_for(api::Sender::kUser));
        }));
    if (config_.client.enabled) TRY(start_client());
    prepare_for_signals(loop_);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP})
      loop_.on_signal(signal, [this, signal, dev] { leave(signal, dev); });
    log::info("Drover {} has started, with its data in {}", DROVER_VERSION, data_dir_.native());
    loop_.run();
    return {};
  }

 private:
  void leave(int signal, bool dev) {
    const net::Callback exit = [this] { loop_.stop(); };
    if (dev &&
        client_ !=
            nullptr) {  // At SIGHUP too: one whose terminal has closed must leave nothing behind.
      log::info("stopping all tasks; signal again to kill them now");
      client_->stop_everything(
          std::exchange(is_leaving_, true) ? model::Urgency::kNow : model::Urgency::kGraceful,
          exit);
    } else if (signal == SIGHUP) {
      log::warn("reloading the configuration is not supported yet; restart the agent");
    } else if (drains_on(signal, config_) && !std::exchange(is_leaving_, true)) {
      drain_self(agent_, *config_.client.drain_on_shutdown, exit);
    } else {
      log::info("exiting; any tasks keep running");
      exit();
    }
  }

  net::HttpHandler handler_for(api::Sender sender) {
    return [this, sender](net::Request request, std::shared_ptr<net::Exchange> exchange) {
      api::serve(agent_, sender, std::move(request), std::move(exchange));
    };
  }

  Result<std::unique_ptr<net::Listener>> listen(std::string_view purpose, net::Endpoint where,
                                                net::Listener::OnAccept on_accept) {
    std::unique_ptr<net::Listener> listener =
        TRY(net::Listener::open(loop_, where, std::move(on_accept)));
    where.port = listener->port();
    log::info("listening for {} on {}", purpose, where.text());
    if (!where.host.starts_with("127.") && where.host != "::1")
      log::warn(
          "there is no access control yet: anyone who can reach {} can run commands on every node",
          where.text());
    return listener;
  }

  Status start_server(bool dev) {
    TRY(os::make_directory(data_dir_ / "server", 0700));
    server_ = TRY(server::Server::open(
        loop_, TRY(store::open_sqlite(data_dir_ / "server" / "state.db")),
        {config_.cluster, static_cast<std::size_t>(config_.server.event_buffer_size),
         handler_for(api::Sender::kNode), key_file_of(config_, data_dir_)}));
    agent_.server = server_.get();
    const auto accept = [this](os::Fd socket, const net::Endpoint& peer) {
      server_->accept(
          net::accept_channel(loop_, std::move(socket), peer, protocol::kMaxNodeMessageSize));
    };
    auto listener = listen("nodes", rpc_endpoint(config_), accept);
    if (!listener && dev && !config_.ports.rpc)
      listener = listen("nodes", {rpc_endpoint(config_).host, 0}, accept);
    rpc_ = TRY(std::move(listener));
    return {};
  }

  std::unique_ptr<net::Channel> dial() {
    if (server_ == nullptr)
      return net::dial_channel(loop_, servers_[dials_++ % servers_.size()],
                               protocol::kMaxServerMessageSize);
    auto [near, far] = net::make_local_channel(loop_);
    server_->accept(std::move(far));
    return std::move(near);
  }

  // Each server's trouble is logged when it changes, not at every try.
  void note_connection(const std::string& server, const Status& status) {
    if (status) {
      troubles_.clear();
      if (server_ == nullptr) log::info("joined the server at {}", server);
    } else if (std::exchange(troubles_[server], status.error().message) != status.error().message) {
      log::warn("no connection to the server at {}: {}; work goes on, and it will be tried again",
                server, status.error().message);
    }
  }

  Status start_client() {
    servers_ = TRY(servers_of(config_));
    client::Client::Settings settings = client_settings(config_, data_dir_);
    if (config_.client.fingerprint_aws) TRY(client::fingerprint_aws(settings.host.runner.node));
    if (server_ == nullptr) settings.host.servers = static_cast<int>(servers_.size());
    client_ =
        TRY(client::Client::open(loop_, std::move(settings),
                                 {[this] { return dial(); }, handler_for(api::Sender::kServer),
                                  std::bind_front(&Parts::note_connection, this)}));
    agent_.client = client_.get();
    return {};
  }

  const AgentConfig& config_;
  os::Path data_dir_;
  std::vector<net::Endpoint> servers_;
  std::size_t dials_ = 0;
  StringMap troubles_;
  bool is_leaving_ = false;
  net::Loop loop_;
  std::unique_ptr<server::Server> server_;
  std::unique_ptr<net::Listener> rpc_;
  std::unique_ptr<client::Client> client_;
  net::Worker worker_{loop_};
  net::Errands errands_{loop_};
  api::Agent agent_{loop_, worker_, errands_, nullptr, nullptr, {}};
};

Status serve(const AgentConfig& config, const os::Path& data_dir, bool dev) {
  const os::Fd data_lock = TRY(os::lock_folder(data_dir, "agent"));
  return Parts(config, data_dir).run(dev);
}

Status serve_from_temporary_folder(const AgentConfig& config) {
  std::string folder = os::Path(os::variable("TMPDIR", "/tmp")) / "drover-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr || chmod(folder.c_str(), 0711) != 0)
    return os::system_error(folder);
  const os::Path data_dir = std::filesystem::canonical(folder);
  const Status served = serve(config, data_dir, true);
  std::error_code ignored;
  for (const os::Path& alloc_dir : std::filesystem::directory_iterator(data_dir / "alloc", ignored))
    std::ignore = client::remove_secrets(alloc_dir);  // Its mounts.
  const Status removed = os::remove_tree(data_dir);
  return served ? removed : served;
}

}  // namespace

Status run(AgentConfig config, bool dev) {
  if (config.name.empty()) config.name = client::host_name();
  if (!config.server.enabled && !config.client.enabled)
    return invalid("enable the server or the client in the configuration, or use -dev");
  if (!config.server.enabled && TRY(servers_of(config)).empty())
    return invalid(
        "a client needs servers: set client {{ servers = [\"HOST:4647\"] }}, or -servers");
  os::raise_open_file_limit();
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
