#include "protocol/messages.h"

#include "protocol/codec.h"

namespace drover::protocol {

std::string encode(const NodeMessage& message) { return to_bytes(message); }
std::string encode(const model::Orders& orders) { return to_bytes(orders); }

Result<NodeMessage> decode_node_message(std::string_view bytes) {
  NodeMessage message = TRY(from_bytes<NodeMessage>(bytes));
  const auto* hello = std::get_if<Hello>(&message);
  if (hello != nullptr && hello->version != kProtocolVersion) {
    return invalid("the node speaks protocol version {}, not {}", hello->version, kProtocolVersion);
  }
  return message;
}

Result<model::Orders> decode_orders(std::string_view bytes) {
  return from_bytes<model::Orders>(bytes);
}

}  // namespace drover::protocol
