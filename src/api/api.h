#pragma once

#include "client/client.h"
#include "net/http_server.h"
#include "server/server.h"

namespace drover::api {

struct Identity {
  std::string name;
  std::string region;
  std::string datacenter;
  net::Endpoint rpc;   // Where nodes reach it, if it is a server.
  Strings host_names;  // Besides addresses and "localhost", what a Host header may say.
};

// All that a route may use. At least one of the server and the client is there.
struct Agent {
  net::Loop& loop;
  net::Worker& worker;    // For slow work that needs no state.
  net::Errands& errands;  // For what waits on a task or an engine.
  server::Server* server;
  client::Client* client;
  Identity identity;
};

enum class Sender : std::uint8_t {
  kUser,
  kNode,    // A client agent, on behalf of its own user.
  kServer,  // Likewise, and the request goes no further.
};

// Answers the request, or passes it towards the agent that can.
void serve(Agent& agent, Sender sender, net::Request request,
           std::shared_ptr<net::Exchange> exchange);

}  // namespace drover::api
