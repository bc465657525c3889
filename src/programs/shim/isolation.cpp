#include "programs/shim/isolation.h"

#include <dirent.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <linux/openat2.h>
#include <mntent.h>
#include <sched.h>
#include <sys/fsuid.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <memory>
#include <set>

#include "io/os/fd.h"

namespace drover::shim {
namespace {

constexpr unsigned kHarmless = MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV;

// An earlier run may have left links in the root. None of them leads out of it.
os::Fd resolve(int root, const std::string& path, std::uint64_t rules = RESOLVE_IN_ROOT) {
  open_how how{.flags = O_PATH | O_CLOEXEC, .resolve = rules | RESOLVE_NO_MAGICLINKS};
  os::Fd found;
  for (int tries = 0; tries < 100 && !found && (tries == 0 || errno == EAGAIN); ++tries)
    found = os::Fd(static_cast<int>(syscall(SYS_openat2, root, path.c_str(), &how, sizeof how)));
  return found;
}

os::Fd mount_point(int root, const std::string& path, mode_t type = S_IFDIR) {
  if (os::Fd found = resolve(root, path); found || errno != ENOENT) return found;
  const std::size_t slash = path.rfind('/');
  const os::Fd parent = mount_point(root, slash == 0 ? "/" : path.substr(0, slash));
  const char* name = path.c_str() + slash + 1;
  if (!parent || (type == S_IFDIR ? mkdirat(parent.get(), name, 0755)
                                  : mknodat(parent.get(), name, S_IFREG | 0644, 0)) != 0)
    return os::Fd();
  return resolve(root, path);
}

mode_t type_of(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? status.st_mode & S_IFMT : S_IFDIR;
}

bool is_filled(const os::Fd& folder) {
  const int fd = openat(folder.get(), ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const std::unique_ptr<DIR, int (*)(DIR*)> entries(fd < 0 ? nullptr : fdopendir(fd), closedir);
  int count = 0;
  while (entries && count < 3 && readdir(entries.get()) != nullptr) ++count;
  return count > 2;
}

// The next two functions create a mount that is not attached anywhere yet.

os::Fd copy_of(int folder, const std::string& path, unsigned attributes,
               std::uint64_t propagation = MS_PRIVATE) {
  os::Fd tree(open_tree(folder, path.c_str(), OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_RECURSIVE));
  mount_attr change{.attr_set = attributes, .propagation = propagation};
  if (tree &&
      mount_setattr(tree.get(), "", AT_EMPTY_PATH | AT_RECURSIVE, &change, sizeof change) == 0)
    return tree;
  return os::Fd();
}

os::Fd new_file_system(const char* type, unsigned attributes, const char* key = nullptr,
                       const std::string& value = "") {
  const os::Fd draft(fsopen(type, FSOPEN_CLOEXEC));
  if (!draft ||
      (key != nullptr && fsconfig(draft.get(), FSCONFIG_SET_STRING, key, value.c_str(), 0) != 0) ||
      fsconfig(draft.get(), FSCONFIG_CMD_CREATE, nullptr, nullptr, 0) != 0)
    return os::Fd();
  return os::Fd(fsmount(draft.get(), FSMOUNT_CLOEXEC, attributes));
}

bool attach(const os::Fd& tree, const os::Fd& point) {
  return tree && point &&
         move_mount(tree.get(), "", point.get(), "",
                    MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH) == 0;
}

bool attach(const os::Fd& tree, int root, const std::string& path, mode_t type = S_IFDIR) {
  return tree && attach(tree, mount_point(root, path, type));
}

// An overlay reads its lower layer with its creator's rights, so it is created as the task's user.
// With root's rights, a folder in the task's layer would expose the host's private folder of the
// same name.
os::Fd overlay(const os::Fd& above, const std::string& below, const Launch::Numbers& task) {
  const os::Fd lower(open(below.c_str(), O_PATH | O_CLOEXEC));
  const auto link = [](const os::Fd& fd) { return "/proc/self/fd/" + std::to_string(fd.get()); };
  if (setgroups(0, nullptr) != 0) return os::Fd();
  const int group = setfsgid(static_cast<gid_t>(task.group));
  const int user = setfsuid(static_cast<uid_t>(task.user));
  os::Fd tree = new_file_system("overlay", kHarmless | MOUNT_ATTR_RDONLY, "lowerdir",
                                link(above) + ":" + link(lower));
  setfsuid(user);
  setfsgid(group);
  return tree;
}

// An overlay does not cross mounts, such as /etc/resolv.conf where the agent is in a container.
bool restore_inner_mounts(const os::Fd& tree, const os::Fd& above, const std::string& source) {
  const std::unique_ptr<char, void (*)(void*)> real(realpath(source.c_str(), nullptr), std::free);
  const std::unique_ptr<FILE, int (*)(FILE*)> mounts(setmntent("/proc/self/mounts", "re"),
                                                     endmntent);
  if (!real || !mounts) return false;
  const std::string prefix = std::string(real.get()) + "/";
  std::set<std::string> inner;
  while (const mntent* mount = getmntent(mounts.get())) {
    if (std::string_view(mount->mnt_dir).starts_with(prefix))
      inner.insert(mount->mnt_dir + prefix.size());
  }
  return std::ranges::all_of(inner, [&](const std::string& path) {
    const os::Fd point = resolve(tree.get(), path, RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS);
    return !point || resolve(above.get(), path) ||
           attach(copy_of(AT_FDCWD, prefix + path, kHarmless | MOUNT_ATTR_RDONLY), point);
  });
}

bool bind(int root, const Mount& mount, const Launch::Numbers& task) {
  const os::Fd point = mount_point(root, mount.target, type_of(mount.source));
  if (!point) return false;
  const bool is_overlaid = mount.is(Mount::kUnderlay) && is_filled(point);
  const os::Fd tree =
      is_overlaid ? overlay(point, mount.source, task)
                  : copy_of(AT_FDCWD, mount.source,
                            kHarmless | (mount.is(Mount::kReadOnly) ? MOUNT_ATTR_RDONLY : 0) |
                                (mount.is(Mount::kNoPrograms) ? MOUNT_ATTR_NOEXEC : 0),
                            mount.is(Mount::kFollows) ? MS_SLAVE : MS_PRIVATE);
  // Copy what is at the mount point now, before the new mount covers it.
  const os::Fd above = is_overlaid ? copy_of(point.get(), ".", kHarmless) : os::Fd();
  if (!attach(tree, point) || (is_overlaid && !restore_inner_mounts(tree, above, mount.source)))
    return false;
  for (std::size_t from = 0; from < mount.masked.size();) {
    const std::size_t end = std::min(mount.masked.find('\n', from), mount.masked.size());
    const os::Fd secret = resolve(tree.get(), mount.masked.substr(from, end - from),
                                  RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS);
    if (!attach(new_file_system("tmpfs", MOUNT_ATTR_RDONLY, "mode", "0"), secret)) return false;
    from = end + 1;
  }
  return true;
}

bool mount_proc(int root) {
  const os::Fd proc = new_file_system("proc", kHarmless | MOUNT_ATTR_NOEXEC);
  // Make these read-only, because root could change the host through them without any capability.
  const std::array kernel_settings{"sys", "sysrq-trigger", "irq", "bus", "fs"};
  return attach(proc, root, "/proc") && std::ranges::all_of(kernel_settings, [&](const char* name) {
           const os::Fd point = resolve(proc.get(), name);
           return !point || attach(copy_of(proc.get(), name, MOUNT_ATTR_RDONLY), point);
         });
}

bool mount_devices(int root, bool has_own_ipc) {
  const os::Fd dev = new_file_system("tmpfs", kHarmless, "mode", "755");
  if (!attach(dev, root, "/dev")) return false;
  // Read-only mounts protect the modes and owners of the host's devices. The devices can still be
  // written to.
  for (const std::string name : {"/null", "/zero", "/full", "/random", "/urandom", "/tty"}) {
    if (!attach(copy_of(AT_FDCWD, "/dev" + name, MOUNT_ATTR_NOSUID | MOUNT_ATTR_RDONLY), dev.get(),
                name, S_IFCHR))
      return false;
  }
  for (const auto& [name, target] : {std::pair("fd", "/proc/self/fd"),
                                     {"stdin", "fd/0"},
                                     {"stdout", "fd/1"},
                                     {"stderr", "fd/2"},
                                     {"ptmx", "pts/ptmx"}}) {
    if (symlinkat(target, dev.get(), name) != 0) return false;
  }
  constexpr unsigned kOnlyData = kHarmless | MOUNT_ATTR_NOEXEC;
  // A kernel may be built without message queues.
  if (const os::Fd queues = new_file_system("mqueue", kOnlyData);
      queues && !attach(queues, dev.get(), "/mqueue"))
    return false;
  return attach(new_file_system("devpts", MOUNT_ATTR_NOSUID | MOUNT_ATTR_NOEXEC, "ptmxmode", "666"),
                dev.get(), "/pts") &&
         attach(has_own_ipc ? new_file_system("tmpfs", kOnlyData)
                            : copy_of(AT_FDCWD, "/dev/shm", kOnlyData),
                dev.get(), "/shm");
}

// The machine's /sys lists the machine's links. A new one lists those of the task's own network.
bool show_own_links(int root) {
  const os::Fd sys = new_file_system("sysfs", kHarmless | MOUNT_ATTR_NOEXEC | MOUNT_ATTR_RDONLY);
  const os::Fd cgroups = copy_of(root, "sys/fs/cgroup", 0);
  return attach(sys, root, "/sys") &&
         (!cgroups || attach(cgroups, resolve(sys.get(), "fs/cgroup")));
}

bool furnish(int root, const Launch& launch, Record& report) {
  // Create the mount points first, so that one below a read-only folder comes from the task's own
  // layer.
  for (const Mount& mount : launch.mounts) mount_point(root, mount.target, type_of(mount.source));
  const auto done = [&](bool worked, const std::string& what) {
    if (!worked) report.detail.set(what);
    return worked;
  };
  return done(mount_proc(root), "/proc") &&
         done(mount_devices(root, launch.numbers.has_own_ipc), "/dev") &&
         std::ranges::all_of(launch.mounts, [&](const Mount& mount) {
           return done(
               bind(root, mount, launch.numbers) &&
                   (mount.target != "/sys" || launch.network.empty() || show_own_links(root)),
               mount.source + " at " + mount.target);
         });
}

}  // namespace

bool become_init() {
  const auto pid = syscall(SYS_clone, CLONE_NEWPID | CLONE_PARENT | SIGCHLD, 0, 0, 0, 0);
  if (pid > 0) _exit(0);
  return pid == 0;
}

bool isolate(const Launch& launch, Record& report) {
  // Nothing that is mounted from here on reaches the machine.
  if (unshare(CLONE_NEWNS | (launch.numbers.has_own_ipc ? CLONE_NEWIPC : 0)) != 0 ||
      mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) != 0)
    return false;
  const mode_t usual = umask(022);
  const os::Fd root = copy_of(AT_FDCWD, launch.root, kHarmless);
  const bool entered = attach(root, os::Fd(open(launch.root.c_str(), O_PATH | O_CLOEXEC))) &&
                       furnish(root.get(), launch, report) && fchdir(root.get()) == 0 &&
                       syscall(SYS_pivot_root, ".", ".") == 0 && umount2(".", MNT_DETACH) == 0;
  umask(usual);
  return entered;
}

bool join_isolation() { return setns(kHostFd, CLONE_NEWNS | CLONE_NEWIPC) == 0; }

bool bound_capabilities(std::uint64_t kept) {
  for (unsigned number = 0; prctl(PR_CAPBSET_READ, number) >= 0; ++number) {
    if (((kept >> number) & 1U) == 0 && prctl(PR_CAPBSET_DROP, number) != 0) return false;
  }
  return prctl(PR_SET_KEEPCAPS, 1) == 0;
}

bool keep_only_capabilities(std::uint64_t kept) {
  for (unsigned number = 0; number < 64; ++number) {  // The agent cannot give what it lacks.
    if (prctl(PR_CAPBSET_READ, number) != 1) kept &= ~(std::uint64_t{1} << number);
  }
  const auto low = static_cast<std::uint32_t>(kept);
  const auto high = static_cast<std::uint32_t>(kept >> 32U);
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, 2> sets{{{low, low, low}, {high, high, high}}};
  if (syscall(SYS_capset, &header, sets.data()) != 0) return false;
  for (unsigned number = 0; number < 64; ++number) {
    if (((kept >> number) & 1U) != 0 &&
        prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, number, 0, 0) != 0)
      return false;
  }
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0;
}

bool enter_network(const Launch& launch) {
  if (launch.network.empty()) return true;
  if (launch.numbers.is_exec) return setns(kHostFd, CLONE_NEWNET | CLONE_NEWUTS) == 0;
  const os::Fd space(open(launch.network.c_str(), O_RDONLY | O_CLOEXEC));
  const std::string& name = launch.host_name;
  return space && setns(space.get(), CLONE_NEWNET) == 0 &&
         (name.empty() ||
          (unshare(CLONE_NEWUTS) == 0 && sethostname(name.data(), name.size()) == 0));
}

bool cover_files(const Launch& launch, Record& report) {
  if (launch.mounts.empty()) return true;
  if (launch.numbers.is_exec) return setns(kHostFd, CLONE_NEWNS) == 0;
  if (unshare(CLONE_NEWNS) != 0 || mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) != 0)
    return false;
  return std::ranges::all_of(launch.mounts, [&](const Mount& each) {
    report.detail.set(each.target);
    const bool is_covered = attach(copy_of(AT_FDCWD, each.source, MOUNT_ATTR_RDONLY),
                                   os::Fd(open(each.target.c_str(), O_PATH | O_CLOEXEC)));
    if (is_covered) report.detail.set("");
    return is_covered;
  });
}

}  // namespace drover::shim
