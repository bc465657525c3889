#include "io/os/directory.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cerrno>
#include <memory>

#include "io/os/system.h"

namespace drover::os {
namespace {

Status set_access(const Fd& fd, const Path& path, mode_t mode, std::optional<Owner> owner) {
  if ((owner && fchown(fd.get(), owner->user, owner->group) != 0) || fchmod(fd.get(), mode) != 0) {
    return system_error(path.native());
  }
  return {};
}

}  // namespace

Result<Directory> Directory::open(const Path& path) {
  return Directory(TRY(os::open_file(path, O_PATH | O_DIRECTORY)));
}

Result<Fd> Directory::open_file(const Path& path, int flags, mode_t mode) const {
  constexpr int kTries = 100;  // The kernel gives up when a rename anywhere races with a `..`.
  if (path.native().find('\0') != std::string::npos)
    return invalid("a path cannot hold a null character");
  open_how how{.flags = static_cast<std::uint64_t>(flags | O_CLOEXEC),
               .mode = mode,
               .resolve = RESOLVE_BENEATH | RESOLVE_NO_MAGICLINKS};
  for (int tried = 1;; ++tried) {
    Fd fd(static_cast<int>(
        syscall(SYS_openat2, fd_.get(), path.empty() ? "." : path.c_str(), &how, sizeof how)));
    if (fd) return fd;
    if (errno == EXDEV || errno == ELOOP || errno == ENAMETOOLONG) {
      return fail(Error::Code::kForbidden, "{}: path escapes the allocation directory",
                  quote(path.native()));
    }
    if (errno != EAGAIN || tried == kTries) return system_error(path.native());
  }
}

Result<Directory> Directory::parent_of(const Path& path) const {
  return Directory(TRY(open_file(path.parent_path(), O_PATH | O_DIRECTORY)));
}

Status Directory::make_directory(const Path& path, mode_t mode, std::optional<Owner> owner) const {
  const Directory parent = TRY(parent_of(path));
  if (mkdirat(parent.fd(), path.filename().c_str(), 0700) != 0) {
    return errno == EEXIST ? Status() : system_error(path.native());
  }
  return set_access(TRY(parent.open_file(path.filename(), O_DIRECTORY | O_NOFOLLOW)), path, mode,
                    owner);
}

Status Directory::make_directories(const Path& path, std::optional<Owner> owner) const {
  Path so_far;
  for (const Path& part : path) TRY(make_directory(so_far /= part, 0755, owner));
  return {};
}

Status Directory::claim_directory(const Path& path, mode_t mode, std::optional<Owner> owner) const {
  const Directory parent = TRY(parent_of(path));
  const std::string name = path.filename();
  if (mkdirat(parent.fd(), name.c_str(), 0700) != 0 && unlinkat(parent.fd(), name.c_str(), 0) == 0)
    mkdirat(parent.fd(), name.c_str(), 0700);
  return set_access(TRY(parent.open_file(name, O_DIRECTORY | O_NOFOLLOW)), path, mode, owner);
}

bool Directory::has_directory(const Path& path) const {
  return open_file(path, O_PATH | O_DIRECTORY | O_NOFOLLOW).has_value();
}

Status Directory::move(const Path& path, const Directory& other, const Path& to,
                       int lasting_depth) const {
  TRY(merge(path, other, to, lasting_depth, true));
  return merge(path, other, to, lasting_depth, false);
}

Status Directory::merge(const Path& path, const Directory& other, const Path& to, int lasting_depth,
                        bool is_trial) const {
  const bool is_folder = has_directory(path);
  if (is_folder && other.has_directory(to)) {
    for (const std::string& name : TRY(list(path)))
      TRY(merge(path / name, other, to / name, lasting_depth, is_trial));
    return {};
  }
  const bool clashes =
      is_folder ? other.open_file(to, O_PATH | O_NOFOLLOW).has_value() : other.has_directory(to);
  if (clashes && std::distance(to.begin(), to.end()) <= lasting_depth)
    return invalid("{} is in the way: it is {}a directory", quote(to.native()),
                   is_folder ? "not " : "");
  if (is_trial) return {};
  if (clashes) TRY(other.remove_tree(to));
  if (renameat(TRY(parent_of(path)).fd(), path.filename().c_str(), TRY(other.parent_of(to)).fd(),
               to.filename().c_str()) != 0)
    return system_error(to.native());
  return {};
}

Status Directory::write_file(const Path& path, std::string_view bytes, mode_t mode,
                             std::optional<Owner> owner) const {
  TRY(make_directories(path.parent_path(), owner));
  const Directory parent = TRY(parent_of(path));
  const std::string draft = fmt::format(".draft-{:x}", random_seed());
  const Fd file = TRY(parent.open_file(draft, O_WRONLY | O_CREAT | O_EXCL, 0600));
  Status status =
      write_all(file.get(), bytes).and_then([&] { return set_access(file, path, mode, owner); });
  if (status && renameat(parent.fd(), draft.c_str(), parent.fd(), path.filename().c_str()) != 0)
    status = system_error(path.native());
  if (!status) unlinkat(parent.fd(), draft.c_str(), 0);
  return status;
}

Status Directory::remove_tree(const Path& path) const {
  return TRY(parent_of(path)).remove_entry(path.filename(), 0);
}

Status Directory::remove_entry(const std::string& name, int depth) const {
  constexpr int kMaxDepth = 512;
  if (unlinkat(fd(), name.c_str(), 0) == 0) return {};
  if (errno != EISDIR) return system_error(name);
  if (depth == kMaxDepth)
    return unavailable("{}: directories nest deeper than {}", name, kMaxDepth);
  const Directory inner(TRY(open_file(name, O_PATH | O_DIRECTORY | O_NOFOLLOW)));
  chmod(link_to(inner.fd()).c_str(), 0700);  // If this fails, so will what follows.
  for (const std::string& entry : TRY(inner.list(""))) {
    Status removed = inner.remove_entry(entry, depth + 1);
    if (!removed && removed.error().code != Error::Code::kNotFound) return removed;
  }
  if (unlinkat(fd(), name.c_str(), AT_REMOVEDIR) != 0) return system_error(name);
  return {};
}

Result<Strings> Directory::list(const Path& path) const {
  Fd fd = TRY(open_file(path, O_RDONLY | O_DIRECTORY));
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(fdopendir(fd.get()), closedir);
  if (!stream) return system_error(path.native());
  fd.release();
  Strings names;
  while (const dirent* entry = readdir(stream.get())) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  std::ranges::sort(names);
  return names;
}

Path link_to(int fd) { return fmt::format("/proc/self/fd/{}", fd); }

Result<Path> real_path(int fd) {
  std::error_code error;
  Path path = std::filesystem::read_symlink(link_to(fd), error);
  if (error) return unavailable("{}: {}", link_to(fd).native(), error.message());
  return path;
}

}  // namespace drover::os
