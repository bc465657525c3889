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
  std::string socket_path{};  // If set, this Unix socket is dialled instead of the endpoint.
  std::optional<Tls> tls{};
  std::string tls_name{};  // By default, the host.
};

struct SocketAddress {
  sockaddr_storage bytes{};
  socklen_t size = 0;
};
using SocketAddresses = std::vector<SocketAddress>;

// The origin's addresses without a DNS lookup, or nothing if its host is a name. Never blocks.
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
  // Abandons the address being tried. Returns false if there is no other, or if it has already
  // connected.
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

// The host's first address, as text. It may block, as addresses_of() may.
Result<std::string> resolve_host(const std::string& host);

}  // namespace drover::net
