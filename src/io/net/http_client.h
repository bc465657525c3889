#pragma once

#include "io/net/dialing.h"
#include "io/net/loop.h"
#include "io/net/transfer.h"

namespace drover::net {

// Sends requests to one server, on the loop. Each request under way has a connection of its own, so
// a long poll holds up no other, and a few connections are kept for later ones.
class HttpClient {
 public:
  struct Options : Transfer::Options {
    std::optional<Duration> timeout{};  // Limits the whole request, including the name lookup.
    std::optional<Duration> silence{};  // Limits each wait, which suits a stream.
    // Once the status has come, a body that breaks off or is late is no error.
    bool needs_only_status = false;
  };
  using Done = std::function<void(Result<Response>)>;
  // Destroying the ticket cancels the request, and no callback runs. A ticket may outlive the
  // client.
  using Ticket = std::shared_ptr<void>;

  HttpClient(Loop& loop, Origin origin);

  // Calls `done` once, and never at once. A GET is sent again if a kept connection turns out to be
  // closed. Any other request is not, since it may have taken effect.
  [[nodiscard]] Ticket send(Request request, Options options, Done done);
  // Only connects, and hangs up.
  [[nodiscard]] Ticket reach(Duration timeout, std::function<void(const Status&)> done);

 private:
  struct Pool;
  class Attempt;

  std::shared_ptr<Pool> pool_;
};

}  // namespace drover::net
