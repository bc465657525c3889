// The protocol is that of sd_notify(3), which is one datagram.

#include "io/os/service_manager.h"

#include <sys/socket.h>
#include <sys/un.h>

#include <cstddef>
#include <cstdlib>

#include "io/os/files.h"
#include "io/os/log.h"
#include "io/os/spawn.h"
#include "io/os/system.h"

namespace drover::os {

ServiceManager::ServiceManager() : address_(variable("NOTIFY_SOCKET", "")) {
  unsetenv("NOTIFY_SOCKET");
}

void ServiceManager::say(std::string_view state) const {
  if (address_.empty()) return;
  sockaddr_un to{.sun_family = AF_UNIX};
  const std::size_t length = address_.copy(std::data(to.sun_path), sizeof to.sun_path);
  if (address_[0] == '@') to.sun_path[0] = '\0';
  const Fd line(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  if (sendto(line.get(), state.data(), state.size(), MSG_DONTWAIT, reinterpret_cast<sockaddr*>(&to),
             static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + length)) < 0)
    log::warn("cannot tell systemd {}: {}", state, system_error(address_).value().message);
}

void ServiceManager::ask_for_time(Duration time) const {
  say(fmt::format("EXTEND_TIMEOUT_USEC={}", time / 1us));
}

bool ServiceManager::is_shutting_down() const {
  if (address_.empty()) return false;
  const Result<std::string> state =
      output_of({.arguments = {"systemctl", "is-system-running"}}, {5s});
  if (!state)
    log::warn("cannot ask systemd whether the machine is shutting down: {}", state.error().message);
  return state && trim(*state) == "stopping";
}

}  // namespace drover::os
