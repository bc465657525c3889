#include "io/os/dial.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <cerrno>
#include <cstdlib>

namespace drover::os {
namespace {

Fd connect_to(int family, const auto& address) {
  const timeval limit{.tv_usec = 500'000};
  Fd fd(socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (fd && setsockopt(fd.get(), SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit) == 0 &&
      connect(fd.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
      fcntl(fd.get(), F_SETFL, O_NONBLOCK) == 0)
    return fd;
  if (errno == EINPROGRESS || errno == EAGAIN) errno = ETIMEDOUT;
  return Fd();
}

}  // namespace

Fd dial(const std::string& address) {
  if (address.starts_with('/')) {
    sockaddr_un local{.sun_family = AF_UNIX};
    errno = ENAMETOOLONG;
    const bool fits = address.copy(local.sun_path, sizeof local.sun_path - 1) == address.size();
    return fits ? connect_to(AF_UNIX, local) : Fd();
  }
  const std::size_t space = address.find(' ');
  const std::string host = address.substr(0, space);
  const in_port_t port = htons(std::strtoul(address.c_str() + space + 1, nullptr, 10));
  sockaddr_in old{.sin_family = AF_INET, .sin_port = port};
  if (inet_pton(AF_INET, host.c_str(), &old.sin_addr) == 1) return connect_to(AF_INET, old);
  sockaddr_in6 six{.sin6_family = AF_INET6, .sin6_port = port};
  errno = EINVAL;
  return inet_pton(AF_INET6, host.c_str(), &six.sin6_addr) == 1 ? connect_to(AF_INET6, six) : Fd();
}

}  // namespace drover::os
