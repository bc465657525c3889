#pragma once

#include <map>

#include "base/durable/tenure.h"
#include "core/cluster/kernel/state.h"
#include "core/protocol/server_host.h"
#include "io/net/channel.h"
#include "io/net/relay.h"
#include "io/store/committer.h"

namespace drover::server {

// The right to write to a store.
struct WriteLease {
  std::shared_ptr<store::Store> store;
  std::shared_ptr<durable::Tenure> tenure;  // Null for a lone server, which has no rival.
};

// Serves a request relayed by a node or, if `node` is empty, by another server.
using RelayHandler = std::function<void(Uuid node, net::Request, std::shared_ptr<net::Exchange>)>;

// Runs a protocol::ServerHost on the loop's thread, with a real clock, store and connections, for
// one term. Destroying it fails all that waits, and drops every connection.
class Leader final : protocol::ServerHost::Shell {
 public:
  struct Listener {
    // Called while the state is exactly as the changes left it. Returns a callback to run once they
    // are durable.
    std::function<net::Callback(const cluster::Changes&)> storing;
    net::Callback ticked;
    std::function<void(const Error&)> failed;  // Called once. It may destroy the leader.
    RelayHandler serve;
    std::function<void(const std::string& peer, const model::Node&, const Error&)> refused;
  };

  Leader(net::Loop& loop, net::Worker& reviewer, cluster::State state,
         const model::ServerConfig& config, WriteLease write_lease, Listener listener);
  Leader(const Leader&) = delete;
  Leader& operator=(const Leader&) = delete;
  ~Leader() override;

  // Ends the term.
  void fail(const Error& error);
  // After an error, nothing that the host holds can be trusted.
  [[nodiscard]] Status health();
  [[nodiscard]] protocol::ServerHost& host() { return *host_; }
  [[nodiscard]] const WriteLease& write_lease() const { return write_lease_; }
  [[nodiscard]] const Histogram& commit_times() const { return committer_.times(); }

  void accept(std::unique_ptr<net::Channel> channel, protocol::ServerHost::Proof proof);
  // The relay to a node's own routes. Use the pointer at once, and do not keep it.
  Result<net::Relay*> relay_to(Uuid node);
  // Stops committing, and runs `job` on the store. Connections stay open so that the answer can be
  // sent.
  void hand_over(std::function<Status(store::Store&)> job, std::function<void(const Status&)> done);

 private:
  using SessionId = protocol::ServerHost::SessionId;
  struct Connection {
    std::unique_ptr<net::Channel> channel;
    std::unique_ptr<net::Relay> relay{};  // Made when first needed.
    bool has_greeted = false;
  };

  [[nodiscard]] Now now() const override;
  bool leads() override;
  void tick_within(Duration delay) override { alarm_.within(delay); }
  void store(const cluster::Counters& counters, cluster::Changes changes) override;
  void send(SessionId session, std::string bytes) override;
  void hang_up(SessionId session, const std::string& why) override;
  Status relayed(SessionId session, std::string_view bytes) override;
  void refused(SessionId session, const model::Node& node, const Error& error) override {
    listener_.refused(connections_.at(session).channel->peer(), node, error);
  }

  void held_back(SessionId session, const std::string& why) override;
  void work_apart(std::function<std::function<void()>()> work) override;

  void tick();
  void receive(SessionId session, std::string_view bytes);
  net::Relay& relay_of(SessionId session);

  net::Loop& loop_;
  WriteLease write_lease_;
  Listener listener_;
  Status health_;
  bool is_handing_over_ = false;
  std::map<SessionId, Connection> connections_;
  SessionId last_session_ = 0;
  net::Alarm alarm_;
  net::Timer farewell_;
  std::shared_ptr<void> is_alive_ = std::make_shared<bool>();
  net::Worker& reviewer_;
  store::Committer committer_;
  std::shared_ptr<protocol::ServerHost> host_;
};

}  // namespace drover::server
