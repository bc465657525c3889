#include "io/netlink/namespaces.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/vfs.h>

#include <future>

#include "base/text.h"

namespace drover::netlink {

// The work has a thread of its own, so that no other work can find itself in the namespace.
Status make_namespace(const os::Path& path, const std::function<Status()>& furnish) {
  TRY(os::open_file(path, O_RDONLY | O_CREAT));
  return std::async(
             std::launch::async,
             [&]() -> Status {
               if (unshare(CLONE_NEWNET) != 0 ||
                   mount("/proc/thread-self/ns/net", path.c_str(), nullptr, MS_BIND, nullptr) != 0)
                 return os::system_error("cannot make a network namespace");
               return furnish();
             })
      .get();
}

bool is_namespace(const os::Path& path) {
  struct statfs status{};
  return statfs(path.c_str(), &status) == 0 && status.f_type == NSFS_MAGIC;
}

// Deleting the file also frees the copies of its mount in other mount namespaces.
void remove_namespace(const os::Path& path) {
  umount2(path.c_str(), MNT_DETACH | UMOUNT_NOFOLLOW);
  unlink(path.c_str());
}

Status set_sysctl(const std::string& name, std::string_view value) {
  const os::Path path = "/proc/sys/net/" + name;
  // In a container the file may be read-only, and already right.
  if (os::read_value(path) == std::string(value)) return {};
  return os::write_all(TRY(os::open_file(path, O_WRONLY)).get(), value);
}

}  // namespace drover::netlink
