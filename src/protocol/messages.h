#pragma once

// The node protocol. A node opens each connection with Hello, and is answered by Refusal, or by
// Welcome and all its orders. After that only changes travel. A server that follows opens with
// Liaison instead, and then only relays.

#include <variant>

#include "base/result.h"
#include "model/node.h"
#include "model/orders.h"

namespace drover::protocol {

constexpr int kProtocolVersion = 1;
constexpr std::size_t kMaxNodeMessageSize = 16U << 20U;
constexpr std::size_t kMaxServerMessageSize = 128U << 20U;

struct Hello {
  int version = kProtocolVersion;
  model::Node node;
  std::string secret;
  Uuid instance;  // New at each start of the agent, which tells a copy of it from itself.
  Uuid cluster;   // The one that gave it its work.
  std::vector<model::Report> reports;  // On everything that it has, before it is told anything.
  std::string join_token{};
  model::Vintage vintage{};
};
struct Liaison {
  int version = kProtocolVersion;
  std::string pass;  // The leader's, which only those who can read the store know.
};
struct Reports {
  std::vector<model::Report> reports;
};
struct NodeChanged {
  model::Node node;
};
struct Servers {       // Where nodes reach them.
  std::string leader;  // Empty if there is none.
  Strings followers;
  bool operator==(const Servers&) const = default;
};
struct Refusal {
  std::string reason;
  Servers servers{};
};
struct Heartbeat {};  // A server answers each with its own.
struct Relayed {      // Part of an HTTP exchange: see net/relay.h.
  std::string bytes;
};
DESCRIBE(Hello, version, node, secret, instance, cluster, reports, join_token, vintage)
DESCRIBE(Liaison, version, pass)
DESCRIBE(Reports, reports)
DESCRIBE(NodeChanged, node)
DESCRIBE(Servers, leader, followers)
DESCRIBE(Refusal, reason, servers)
BOOST_DESCRIBE_STRUCT(Heartbeat, (), ())
DESCRIBE(Relayed, bytes)

using NodeMessage = std::variant<Hello, Reports, NodeChanged, Heartbeat, Relayed, Liaison>;
using ServerMessage =
    std::variant<model::Welcome, Refusal, model::Orders, Heartbeat, Relayed, Servers>;

// One end of one connection. Messages are numbered, so that the protocol holds whatever carries
// them: a repeat is dropped, and a gap is an error, which a new connection mends.
template <class Outgoing, class Incoming>
class Line {
 public:
  [[nodiscard]] std::string seal(Outgoing message);
  // Empty for a repeat.
  Result<std::optional<Incoming>> open(std::string_view bytes);

 private:
  std::uint64_t sent_ = 0;
  std::uint64_t received_ = 0;
};
using LineToServer = Line<NodeMessage, ServerMessage>;
using LineToNode = Line<ServerMessage, NodeMessage>;

}  // namespace drover::protocol
