#pragma once

#include "client/client.h"
#include "net/http_server.h"
#include "server/server.h"

namespace drover::api {

struct Identity {
  std::string name;
  std::string region;
  std::string datacenter;
  std::string address;
  int port = 0;
  Strings host_names;  // Besides addresses and "localhost", what a Host header may say.
};

// All that a route may use.
struct Agent {
  net::Loop& loop;
  net::Worker& worker;  // For slow work that needs no state.
  server::Server& server;
  client::Client* client;  // Null on an agent that is only a server.
  Identity identity;
};

void serve(Agent& agent, net::Request request, std::shared_ptr<net::Exchange> exchange);

}  // namespace drover::api
