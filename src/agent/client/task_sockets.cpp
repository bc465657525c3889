#include "agent/client/task_sockets.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "core/node/credentials/deliveries.h"
#include "core/node/environment.h"
#include "io/os/directory.h"
#include "io/os/log.h"

namespace drover::client {

Result<os::Fd> bind_task_socket(const os::Path& alloc_dir, const model::Task& task) {
  const std::string name(node::kTaskApiSocket);
  const os::Fd folder =
      TRY(TRY(os::Directory::open(alloc_dir))
              .open_file(os::Path(task.name) / "secrets", O_PATH | O_DIRECTORY | O_NOFOLLOW));
  // The whole path may be too long for a socket's address.
  sockaddr_un address{.sun_family = AF_UNIX};
  (os::link_to(folder.get()) / name).native().copy(address.sun_path, sizeof address.sun_path - 1);
  unlinkat(folder.get(), name.c_str(), 0);
  os::Fd listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (!listener ||
      bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      listen(listener.get(), SOMAXCONN) != 0)
    return os::system_error(name);

  // A running task may have put a link in its place since.
  const os::Fd file(openat(folder.get(), name.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
  struct stat own{};
  struct stat above{};
  if (fstat(file.get(), &own) != 0 || fstat(folder.get(), &above) != 0)
    return os::system_error(name);
  if (!S_ISSOCK(own.st_mode) || own.st_nlink != 1 || own.st_dev != above.st_dev)
    return invalid("{} has been replaced", name);
  const bool has_owner = node::has_own_user(task);
  const os::Path link = os::link_to(file.get());
  if (chmod(link.c_str(), has_owner ? 0600 : 0666) != 0 ||
      (has_owner && chown(link.c_str(), above.st_uid, own.st_gid) != 0))
    return os::system_error(name);
  return listener;
}

void TaskSockets::serve(node::RunId id, Result<os::Fd> socket) {
  constexpr std::size_t kMostConnections =
      100;  // contained: one task must not take every descriptor.
  auto listener = std::move(socket).and_then([&](os::Fd fd) {
    return net::Listener::adopt(loop_, std::move(fd), {.most = kMostConnections},
                                [this](net::Listener::Arrival arrival) {
                                  net::serve_http(loop_, std::move(arrival), service_, handler_);
                                });
  });
  if (listener) {
    listeners_[id] = *std::move(listener);
  } else if (listener.error().code != Error::Code::kNotFound) {
    log::warn("a task of allocation {} has no task API: {}", id.alloc.short_text(),
              listener.error().message);
  }
}

}  // namespace drover::client
