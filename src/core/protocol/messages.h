#pragma once

// The node protocol. A node opens each connection with Hello, and is answered by Refusal, or by
// Welcome and all its orders. After that only changes travel. A server that follows opens with
// FollowerHello instead, and then only relays.

#include <variant>

#include "base/result.h"
#include "model/node.h"
#include "model/orders.h"
#include "model/termination_notice.h"

namespace drover::protocol {

// contained: a Hello, reports and orders come in pieces when they are large. Only a Hello in pieces
// claims version 2, since a server of version 1 would take its first piece for the whole.
constexpr int kProtocolVersion = 2;

constexpr std::size_t kMaxNodeMessageSize = 16U << 20U;
constexpr std::size_t kMaxServerMessageSize = 128U << 20U;

struct Hello {
  int version = 1;
  model::Node node;
  std::string secret;
  // New at each start of the agent, so that a server can tell two copies of a node apart.
  Uuid instance;
  Uuid cluster;  // The cluster that gave the node its work.
  // Reports on every allocation that the node has, sent before it gets any orders.
  std::vector<model::Report> reports;
  std::string join_token{};
  model::OrdersVersion orders_version{};
  bool takes_pieces = false;
  bool has_more_pieces = false;  // The remaining reports follow in Reports messages.
  std::optional<model::TerminationNotice> termination{};
};
struct FollowerHello {
  int version = 1;
  std::string pass;  // The leader's password, known only to those who can read the store.
};
struct Reports {
  std::vector<model::Report> reports;
  bool has_more_pieces = false;  // More pieces of the Hello follow.
};
struct NodeChanged {
  model::Node node;
  std::optional<model::TerminationNotice> termination{};
};
struct Servers {       // The addresses at which nodes reach the servers.
  std::string leader;  // Empty if there is none.
  Strings followers;
  bool operator==(const Servers&) const = default;
};
struct Refusal {
  std::string reason;
  Servers servers{};
};
struct Heartbeat {};  // A server answers each with its own.
struct NextPiece {};  // Asks for the next piece, so that only one is ever in flight.
struct Relayed {      // Part of an HTTP exchange: see io/net/relay.h.
  std::string bytes;
};

using NodeMessage =
    std::variant<Hello, Reports, NodeChanged, Heartbeat, Relayed, FollowerHello, NextPiece>;
using ServerMessage =
    std::variant<model::Welcome, Refusal, model::Orders, Heartbeat, Relayed, Servers, NextPiece>;

// One end of one connection. Messages are numbered, so that the protocol holds whatever carries
// them: a repeat is dropped, and a gap is an error, which a new connection mends.
template <class Outgoing, class Incoming>
class MessageStream {
 public:
  [[nodiscard]] std::string seal(Outgoing message);
  // Reuses the number of the last sealed message, if that message is not sent after all.
  void take_back() { --sent_; }
  // Empty for a repeat.
  Result<std::optional<Incoming>> open(std::string_view bytes);

 private:
  std::uint64_t sent_ = 0;
  std::uint64_t received_ = 0;
};
using LineToServer = MessageStream<NodeMessage, ServerMessage>;
using LineToNode = MessageStream<ServerMessage, NodeMessage>;

}  // namespace drover::protocol
