#pragma once

// The node protocol. A node opens each connection with Hello, and is answered by Refusal, or by
// Welcome and all its orders. After that only changes travel.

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
};
struct Reports {
  std::vector<model::Report> reports;
};
struct NodeChanged {
  model::Node node;
};
struct Welcome {
  Uuid cluster;
  Duration heartbeat_ttl{};
};
struct Refusal {
  std::string reason;
};
struct Heartbeat {};  // A server answers each with its own.
struct Relayed {      // Part of an HTTP exchange: see net/relay.h.
  std::string bytes;
};
DESCRIBE(Hello, version, node, secret, instance, cluster, reports)
DESCRIBE(Reports, reports)
DESCRIBE(NodeChanged, node)
DESCRIBE(Welcome, cluster, heartbeat_ttl)
DESCRIBE(Refusal, reason)
BOOST_DESCRIBE_STRUCT(Heartbeat, (), ())
DESCRIBE(Relayed, bytes)

using NodeMessage = std::variant<Hello, Reports, NodeChanged, Heartbeat, Relayed>;
using ServerMessage = std::variant<Welcome, Refusal, model::Orders, Heartbeat, Relayed>;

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
