#include "core/protocol/messages.h"

#include "base/codec.h"
#include "base/probe.h"
#include "core/protocol/layout.h"

namespace drover::protocol {

template <class Message>
struct Envelope {
  std::uint64_t number = 0;
  std::optional<Message> message;
};
LAYOUT(Envelope<NodeMessage>, FIELD(1, number), FIELD(2, message))
LAYOUT(Envelope<ServerMessage>, FIELD(1, number), FIELD(2, message))

template <class Outgoing, class Incoming>
std::string MessageStream<Outgoing, Incoming>::seal(Outgoing message) {
  return to_bytes(Envelope<Outgoing>{++sent_, std::move(message)});
}

template <class Outgoing, class Incoming>
Result<std::optional<Incoming>> MessageStream<Outgoing, Incoming>::open(std::string_view bytes) {
  // A job of the largest size takes many times its bytes, and comes only from a server.
  constexpr std::size_t kMemoryLimit = (std::is_same_v<Incoming, ServerMessage> ? 1024U : 128U)
                                       << 20U;
  Result<Envelope<Incoming>> envelope = from_bytes<Envelope<Incoming>>(bytes, kMemoryLimit);
  if (!envelope) return invalid("malformed message: {}", envelope.error().message);
  if (envelope->number == 0 || !envelope->message) return invalid("malformed message: it is empty");
  probe<"a message is repeated">(envelope->number <= received_);
  probe<"a message is missing">(envelope->number > received_ + 1);
  if (envelope->number <= received_) return std::nullopt;
  if (envelope->number != ++received_) return invalid("message {} is missing", received_);
  return std::move(envelope->message);
}

template class MessageStream<NodeMessage, ServerMessage>;
template class MessageStream<ServerMessage, NodeMessage>;

}  // namespace drover::protocol
