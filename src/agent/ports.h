#pragma once

#include "core/protocol/server_host.h"
#include "formats/agent_config.h"
#include "io/net/channel.h"
#include "io/net/http_server.h"

namespace drover::agent {

// How an agent listens and dials: its certificates, and its limits on connections.
class Ports {
 public:
  // Refuses a configuration that would let anyone on the network in.
  static Status check(const formats::AgentConfig& config);
  // Requires: check() has passed.
  static Result<std::unique_ptr<Ports>> open(net::Loop& loop, const formats::AgentConfig& config);
  Ports(net::Loop& loop, const formats::AgentConfig& config) : loop_(loop), config_(config) {}

  // Loads new certificates for later connections, and revocations for all. After an error, the old
  // ones stay in use.
  Status reload(const formats::TlsConfig& tls);

  using ServeUser = std::function<net::HttpHandler(const net::Endpoint& user)>;
  Status listen_for_http(const ServeUser& serve,
                         std::function<std::size_t(const net::Request&)> largest_body);
  using OnAgent = std::function<void(std::unique_ptr<net::Channel>, protocol::ServerHost::Proof)>;
  // Returns the port that was bound.
  Result<int> listen_for_agents(const net::Endpoint& where, OnAgent on_agent);
  std::unique_ptr<net::Channel> dial(const std::string& server);

 private:
  Result<int> listen(std::string_view purpose, net::Listener::Settings settings,
                     net::Listener::OnArrival on_arrival);

  net::Loop& loop_;
  const formats::AgentConfig& config_;
  net::Tls tls_;
  std::shared_ptr<net::Revocations> revocations_ = std::make_shared<net::Revocations>();
  std::vector<std::unique_ptr<net::Listener>> listeners_;
};

}  // namespace drover::agent
