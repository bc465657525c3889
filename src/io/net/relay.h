#pragma once

#include "io/net/http_server.h"

namespace drover::net {

// Carries HTTP exchanges, in both directions at once, over a connection that has other uses too.
// So a node needs no open port. A body travels one acknowledged piece at a time: a slow reader
// holds up neither heartbeats nor other exchanges, and costs the agents between no memory.
class Relay {
 public:
  using Send = std::function<void(std::string)>;

  // `peer` names the other end in errors. `handler` serves what it asks.
  Relay(Loop& loop, std::string peer, Send send, HttpHandler handler);
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  // Fails every exchange under way.
  ~Relay();

  // Has the other end answer `request`.
  void ask(Request request, std::shared_ptr<Exchange> exchange);
  Status receive(std::string_view bytes);

  class Hub;

 private:
  std::shared_ptr<Hub> hub_;
};

}  // namespace drover::net
