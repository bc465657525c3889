#pragma once

#include "io/net/socket.h"
#include "io/net/url.h"

namespace drover::net {

// Accepts connections for as long as it lives.
class Listener {
 public:
  struct Settings {
    Endpoint where;            // With port 0, any free one is taken.
    const Tls* tls = nullptr;  // Read at each connection, so it may be replaced.
    bool requires_certificate = false;
    Duration handshake_limit = 5s;
    std::size_t most = 0;  // Connections at once. 0 for no limit.
    std::size_t most_per_host = 0;
  };
  enum class Crowding : std::uint8_t { kNone, kByItsHost, kByAll };
  struct Arrival {
    Socket socket;  // Any TLS handshake is complete.
    Endpoint peer;
    // Unless this is kNone, the connection is over a limit and must only be refused.
    Crowding crowding = Crowding::kNone;
  };
  using OnArrival = std::function<void(Arrival)>;

  static Result<std::unique_ptr<Listener>> open(Loop& loop, Settings settings,
                                                OnArrival on_arrival);
  // Accepts on a Unix socket that is already listening. `settings.where` is not used.
  static Result<std::unique_ptr<Listener>> adopt(Loop& loop, os::Fd socket, Settings settings,
                                                 OnArrival on_arrival);
  virtual ~Listener() = default;

  [[nodiscard]] virtual int port() const = 0;
};

}  // namespace drover::net
