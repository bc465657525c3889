#pragma once

#include "agent/api/logins.h"
#include "agent/api/request_queue.h"
#include "agent/client/client.h"
#include "agent/server/server.h"
#include "formats/security_config.h"
#include "formats/telemetry_config.h"
#include "io/net/http_server.h"

namespace drover::api {

struct Identity {
  std::string name;
  std::string region;
  std::string datacenter;
  Strings host_names;  // Besides addresses and "localhost", what a Host header may say.
  bool speaks_https = false;
  std::string bind_address{};
  os::Path data_dir{};
};

// Everything that a route may use. At least one of `server` and `client` is set.
struct Agent {
  net::Loop& loop;
  net::Worker& worker;                 // For slow work that needs no state.
  net::BlockingTasks& blocking_tasks;  // Runs calls that wait on a task or a container engine.
  server::Server* server = nullptr;
  client::Client* client = nullptr;
  Identity identity{};
  formats::AclConfig acl{};
  os::Path bootstrap_reset_file{};
  server::AuditLog* audit = nullptr;
  std::size_t most_queued_writes = 0;  // 0 for no limit.
  bool serves_page = true;
  StringMap response_headers{};
  formats::TelemetryConfig telemetry{};
  bool is_eligible = true;  // Of its node, as a server last said. Only telemetry asks.
  RequestQueue queue{loop};
  Logins logins{};
  // Runs work on copies of the state. Each copy takes as much memory as the state's indexes.
  net::Worker forecaster{loop, 2, net::Worker::AtEnd::kDropWaiting};
  std::shared_ptr<void> write_ticket = std::make_shared<bool>();  // Each waiting write has a copy.

  // Whether ACLs are enabled, in this agent's own configuration or in the servers'.
  [[nodiscard]] bool has_acls() const;
};

struct Sender {
  enum class Kind : std::uint8_t {
    kUser,
    kAgent,   // A node or a follower, which asks the leader.
    kLeader,  // The leader, which has already checked the request. It is not forwarded again.
  };
  Kind kind = Kind::kUser;
  std::string address{};  // Set if the sender is a user.
  Uuid node{};            // Set if the sender is a node.
  bool is_task = false;   // It is a user on a task's socket.
};

// Answers the request, or passes it towards the agent that can.
void serve(Agent& agent, Sender sender, net::Request request,
           std::shared_ptr<net::Exchange> exchange);
// The largest body, in bytes, that a request with this header may have.
std::size_t largest_body(const Agent& agent, const net::Request& request);

}  // namespace drover::api
