#pragma once

#include <map>

#include "net/channel.h"
#include "net/relay.h"
#include "protocol/server_host.h"
#include "server/events.h"
#include "server/key_file.h"
#include "store/committer.h"

namespace drover::server {

// Runs a protocol::ServerHost on the loop's thread, with a real clock, store and connections.
class Server final : protocol::ServerHost::Shell {
 public:
  struct Settings {
    model::ServerConfig cluster;
    std::size_t events_kept = 0;
    net::HttpHandler serve_nodes;  // For the requests that client agents forward.
    KeyFile key_file;
  };

  static Result<std::unique_ptr<Server>> open(net::Loop& loop, std::unique_ptr<store::Store> store,
                                              Settings settings);
  Server(net::Loop& loop, std::unique_ptr<store::Store> store, Settings settings);

  // An error after a failed commit, until the state has been reloaded. Then use nothing below.
  [[nodiscard]] const Status& health() const { return health_; }
  [[nodiscard]] protocol::ServerHost& host() { return *host_; }
  [[nodiscard]] EventLog& events() { return events_; }

  // Calls `check` after each change, and when health() fails, until it returns true.
  using WatchId = std::uint64_t;
  WatchId watch(std::function<bool()> check);
  void unwatch(WatchId id) { watches_.erase(id); }

  void accept(std::unique_ptr<net::Channel> channel);
  // The way to a node's own routes, for use at once.
  Result<net::Relay*> relay_to(Uuid node);

 private:
  using SessionId = protocol::ServerHost::SessionId;
  struct Connection {
    std::unique_ptr<net::Channel> channel;
    std::unique_ptr<net::Relay> relay{};  // Made when first needed.
  };

  [[nodiscard]] Now now() const override;
  void tick_within(Duration delay) override { alarm_.within(delay); }
  void store(const cluster::Counters& counters, const cluster::Changes& changes) override;
  void send(SessionId session, std::string bytes) override;
  void hang_up(SessionId session, const std::string& why) override;
  Status relayed(SessionId session, std::string_view bytes) override;

  Status load();
  void step_down(const Error& error);
  void tick();
  void notify();
  net::Relay& relay_of(SessionId session);

  net::Loop& loop_;
  Settings settings_;
  Status health_;
  std::unique_ptr<protocol::ServerHost> host_;
  EventLog events_;
  std::map<WatchId, std::function<bool()>> watches_;
  model::Index notified_index_ = 0;
  std::map<SessionId, Connection> connections_;
  std::uint64_t last_id_ = 0;
  net::Alarm alarm_;
  net::Timer reload_;
  store::Committer committer_;
};

}  // namespace drover::server
