#pragma once

// The node protocol. A node's first message on a connection is Hello; all later ones are Reports.
// A server sends only Orders.

#include <variant>

#include "base/result.h"
#include "model/node.h"
#include "model/orders.h"

namespace drover::protocol {

constexpr int kProtocolVersion = 1;

struct Hello {
  static constexpr std::string_view kTag = "hello";
  int version = kProtocolVersion;
  model::Node node;
  std::vector<model::Report> reports;  // On everything that it has, before it is told anything.
};
DESCRIBE(Hello, version, node, reports)

struct Reports {
  static constexpr std::string_view kTag = "reports";
  std::vector<model::Report> reports;
};
DESCRIBE(Reports, reports)

using NodeMessage = std::variant<Hello, Reports>;

std::string encode(const NodeMessage& message);
std::string encode(const model::Orders& orders);
Result<NodeMessage> decode_node_message(std::string_view bytes);
Result<model::Orders> decode_orders(std::string_view bytes);

}  // namespace drover::protocol
