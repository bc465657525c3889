#include "io/net/dialing.h"

#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/un.h>

#include <array>
#include <cstring>

#include "base/check.h"

namespace drover::net {
namespace {

Result<SocketAddresses> look_up(const Origin& origin, int flags) {
  SocketAddresses addresses;
  const auto add = [&](const void* bytes, socklen_t size) {
    std::memcpy(&addresses.emplace_back(SocketAddress{.size = size}).bytes, bytes, size);
  };
  if (const std::string& path = origin.socket_path; !path.empty()) {
    sockaddr_un local{.sun_family = AF_UNIX};
    if (path.copy(local.sun_path, sizeof local.sun_path - 1) < path.size())
      return invalid("the socket's path exceeds the limit of {} bytes", sizeof local.sun_path - 1);
    add(&local, sizeof local);
    return addresses;
  }
  const addrinfo wanted{.ai_flags = AI_NUMERICSERV | flags, .ai_socktype = SOCK_STREAM};
  const std::string port = std::to_string(origin.endpoint.port);
  addrinfo* first = nullptr;
  if (const int error = getaddrinfo(origin.endpoint.host.c_str(), port.c_str(), &wanted, &first))
    return unavailable("{}", gai_strerror(error));
  for (const addrinfo* each = first; each != nullptr; each = each->ai_next)
    add(each->ai_addr, each->ai_addrlen);
  freeaddrinfo(first);
  return addresses;
}

}  // namespace

std::optional<SocketAddresses> literal_addresses_of(const Origin& origin) {
  Result<SocketAddresses> found = look_up(origin, AI_NUMERICHOST);
  return found ? std::optional(*std::move(found)) : std::nullopt;
}

Result<SocketAddresses> addresses_of(const Origin& origin) { return look_up(origin, 0); }

Dialing::Dialing(Origin origin, SocketAddresses addresses)
    : origin_(std::move(origin)), addresses_(std::move(addresses)) {
  CHECK(!addresses_.empty());
}

int Dialing::try_current() {
  if (socket_) {
    int error = 0;
    socklen_t size = sizeof error;
    getsockopt(socket_.get(), SOL_SOCKET, SO_ERROR, &error, &size);
    return error;
  }
  const auto& [bytes, size] = addresses_[current_];
  socket_ = os::Fd(socket(bytes.ss_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  return socket_ && connect(socket_.get(), reinterpret_cast<const sockaddr*>(&bytes), size) == 0
             ? 0
             : errno;
}

bool Dialing::skip() {
  if (wire_ || current_ + 1 == addresses_.size()) return false;
  ++current_;
  socket_ = os::Fd();
  return true;
}

Result<std::int16_t> Dialing::advance() {
  while (!wire_) {
    const int error = try_current();
    if (error == EINPROGRESS) return POLLOUT;
    if (error != 0 && skip()) continue;
    if (error != 0) return unavailable("{}", std::generic_category().message(error));
    const int on = 1;
    setsockopt(socket_.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    const std::string& name = origin_.tls_name.empty() ? origin_.endpoint.host : origin_.tls_name;
    wire_ = origin_.tls ? Wire::calling(std::move(socket_), *origin_.tls, name)
                        : Wire(std::move(socket_));
  }
  return TRY(wire_->shake_hands()).awaits;
}

Result<std::string> resolve_host(const std::string& host) {
  if (host == "localhost") return "127.0.0.1";
  const SocketAddress first = TRY(addresses_of({{host, 1}})).at(0);
  std::array<char, NI_MAXHOST> text{};
  getnameinfo(reinterpret_cast<const sockaddr*>(&first.bytes), first.size, text.data(), text.size(),
              nullptr, 0, NI_NUMERICHOST);
  return text.data();
}

}  // namespace drover::net
