#pragma once

#include "core/protocol/node_host.h"
#include "io/net/channel.h"
#include "io/net/relay.h"

namespace drover::client {

// Marks a relayed request as the node's own, and not one of its users'.
constexpr const char* kOwnRequestHeader = "x-drover-own";

// Runs a protocol::NodeHost on the loop's thread, with its connection to a server. A subclass
// supplies the clock, the store and the machine: real ones in a client, fake ones in the fleet.
class NodeShell : protected protocol::NodeHost::Shell {
 public:
  struct Uplink {
    std::function<std::unique_ptr<net::Channel>(const std::string& server)> dial;
    net::HttpHandler serve_server;  // Serves the requests that the server relays to this node.
    // Told when a server has welcomed the node, and why a connection has ended.
    std::function<void(const std::string& server, const Status&)> on_change;
  };

  [[nodiscard]] const node::Runner& runner() const { return host_->runner(); }
  [[nodiscard]] const model::Node& node() const { return runner().node(); }
  // The relay to a server's routes. Use the pointer at once, and do not keep it.
  Result<net::Relay*> relay_to_server();
  [[nodiscard]] bool knows_several_servers() const { return host_->knows_several_servers(); }
  // Sends a request to a server in the node's own name, which needs no token.
  void ask_server(net::Request request, std::shared_ptr<net::Exchange> exchange);

 protected:
  NodeShell(net::Loop& loop, Uplink uplink);

  void host_node(protocol::NodeHost::Config config, std::vector<node::Record> records,
                 durable::Gate& gate);
  [[nodiscard]] protocol::NodeHost& host() const { return *host_; }

 private:
  void tick_within(Duration delay) final { alarm_.within(delay); }
  void dial(const std::string& server) final;
  void send(std::string bytes) final { channel_->send(std::move(bytes)); }
  void welcomed() final;
  void hang_up(const std::string& why) final;
  Status relayed(std::string_view bytes) final { return relay().receive(bytes); }

  net::Relay& relay();

  net::Loop& loop_;
  Uplink uplink_;
  std::unique_ptr<protocol::NodeHost> host_;
  std::string last_trouble_ = "none has answered yet";
  std::unique_ptr<net::Channel> channel_;
  std::unique_ptr<net::Relay> relay_;  // Made when first needed.
  net::Alarm alarm_;
};

}  // namespace drover::client
