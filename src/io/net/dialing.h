#pragma once

#include <sys/socket.h>

#include <optional>
#include <vector>

#include "io/net/tls.h"
#include "io/net/url.h"
#include "io/net/wire.h"

namespace drover::net {

// Where a server listens.
struct Origin {
  Endpoint endpoint;          // For a Unix socket, it is only what the Host header says.
  std::string socket_path{};  // If it is given, it takes the endpoint's place.
  std::optional<Tls> tls{};
  std::string tls_name{};  // By default, the host.
};

struct SocketAddress {
  sockaddr_storage bytes{};
  socklen_t size = 0;
};
using SocketAddresses = std::vector<SocketAddress>;

// Empty if its host is a name. This never blocks.
std::optional<SocketAddresses> literal_addresses_of(const Origin& origin);
// This may block for as long as the machine's resolver takes.
Result<SocketAddresses> addresses_of(const Origin& origin);

// Connects to the first of the addresses that answers, and shakes hands if the origin has TLS.
class Dialing {
 public:
  // Requires: there is an address.
  Dialing(Origin origin, SocketAddresses addresses);

  // Does what it can without blocking. Returns the poll() event to await on fd(), or 0 at the end.
  Result<std::int16_t> advance();
  // Gives up the address that is being tried. False if there is no other, or it has connected.
  bool skip();
  [[nodiscard]] int fd() const { return wire_ ? wire_->fd() : socket_.get(); }
  // Requires: advance() has returned 0.
  [[nodiscard]] Wire take() { return *std::move(wire_); }

 private:
  // Returns errno.
  int try_current();

  Origin origin_;
  SocketAddresses addresses_;
  std::size_t current_ = 0;
  os::Fd socket_;
  std::optional<Wire> wire_;
};

}  // namespace drover::net
