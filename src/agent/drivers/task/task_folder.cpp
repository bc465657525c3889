#include "agent/drivers/task/task_folder.h"

#include <fcntl.h>
#include <sys/mount.h>

namespace drover::client {
namespace {

Status mount_secrets(const os::Directory& root, const os::Path& path, int size_mb) {
  const os::Fd parent = TRY(root.open_file(path.parent_path(), O_PATH));
  const os::Fd folder = TRY(root.open_file(path, O_PATH | O_DIRECTORY | O_NOFOLLOW));
  struct stat above{};
  struct stat here{};
  if (fstat(parent.get(), &above) != 0 || fstat(folder.get(), &here) != 0)
    return os::system_error(path.native());
  // A folder that already has files was made by an agent that could not mount. A tmpfs must not
  // hide them.
  if (above.st_dev != here.st_dev || !TRY(root.list(path)).empty()) return {};
  const std::string options = fmt::format("size={}m,mode={:o},uid={},gid={}", size_mb,
                                          here.st_mode & 07777U, here.st_uid, here.st_gid);
  if (mount("tmpfs", os::link_to(folder.get()).c_str(), "tmpfs", MS_NOEXEC | MS_NOSUID | MS_NODEV,
            options.c_str()) != 0)
    return os::system_error("cannot mount a tmpfs at " + path.native());
  return {};
}

}  // namespace

TaskFolder::TaskFolder(os::Directory root, os::Path alloc_dir, os::Path own, View view,
                       std::optional<os::Owner> owner)
    : root_(std::move(root)),
      alloc_dir_(std::move(alloc_dir)),
      own_(std::move(own)),
      view_(view),
      owner_(owner) {}

Result<TaskFolder> TaskFolder::open(const os::Path& alloc_dir, std::string task, View view,
                                    std::optional<os::Owner> owner) {
  return TaskFolder(TRY(os::Directory::open(alloc_dir)), alloc_dir, std::move(task), view, owner);
}

Status TaskFolder::furnish() const {
  TRY(root_.make_directory(kDataPath, 0777));
  TRY(root_.make_directory("alloc/tmp", 0777));
  // A container may run as any user. So its folders are world-writable, and their parent is
  // private.
  const bool is_for_anyone = view_ == View::kContainer;
  TRY(root_.claim_directory(own_, is_for_anyone ? 0700 : 0755, owner_));
  TRY(root_.claim_directory(own_ / "local", is_for_anyone ? 0777 : 0755, owner_));
  return root_.claim_directory(own_ / "tmp", 01777, owner_);
}

Status TaskFolder::make_secrets(std::optional<int> size_mb) const {
  const bool is_for_anyone = view_ == View::kContainer;
  for (const std::string_view folder : kSecretFolders)
    TRY(root_.claim_directory(own_ / folder, is_for_anyone ? 0777 : 0700, owner_));
  return size_mb ? mount_secrets(root_, own_ / "secrets", *size_mb) : Status();
}

os::Path TaskFolder::as_seen(std::string_view name) const {
  if (view_ != View::kMachine) return os::Path("/") / name;
  return name == "alloc" ? alloc_dir_ / name : alloc_dir_ / own_ / name;
}

std::optional<os::Path> TaskFolder::find(std::string_view path) const {
  const std::string whole = std::string(path) + "/";
  if (view_ == View::kMachine) {
    if (!whole.starts_with(alloc_dir_.native() + "/")) return std::nullopt;
    return os::Path(path.substr(alloc_dir_.native().size())).relative_path();
  }
  if (!path.starts_with('/')) return std::nullopt;
  return (whole.starts_with("/alloc/") ? "" : own_) / os::Path(path).relative_path();
}

os::Path TaskFolder::destination(std::string_view path) const {
  const os::Path found = find(path).value_or(own_ / os::Path(path).relative_path());
  return trim(found.lexically_normal().native(), "/");
}

Result<os::Fd> TaskFolder::open_own_file(const os::Path& path) const {
  const os::Path top = path.empty() ? path : *path.begin();
  if (top != own_ && top != "alloc")
    return invalid("{} is neither in the task's folder nor in alloc/", quote(path.native()));
  const os::Directory within = TRY(os::Directory::open(alloc_dir_ / top));
  os::Fd file = TRY(within.open_file(path.lexically_relative(top), O_RDONLY | O_NONBLOCK));
  if (std::error_code error; !std::filesystem::is_regular_file(os::link_to(file.get()), error))
    return invalid("{} is not a regular file", quote(path.native()));
  return file;
}

bool may_mount() { return static_cast<bool>(os::Fd(fsopen("tmpfs", FSOPEN_CLOEXEC))); }

Status remove_secrets(const os::Path& alloc_dir) {
  const os::Directory root = TRY(os::Directory::open(alloc_dir));
  Status result;
  for (const std::string& task : TRY(root.list(""))) {
    if (task == "alloc") continue;
    if (const Result<os::Fd> own = root.open_file(task, O_PATH | O_DIRECTORY | O_NOFOLLOW))
      umount2((os::link_to(own->get()) / "secrets").c_str(), MNT_DETACH | UMOUNT_NOFOLLOW);
    for (const std::string_view folder : kSecretFolders) {
      const Status removed = root.remove_tree(os::Path(task) / folder);
      if (!removed && removed.error().code != Error::Code::kNotFound) result = removed;
    }
  }
  return result;
}

Status make_alloc_folder(const os::Path& alloc_dir) {
  TRY(os::make_directory(alloc_dir, 0755));
  const os::Directory root = TRY(os::Directory::open(alloc_dir));
  // The group's tasks may be different users. The sticky bit stops them moving `logs` away.
  TRY(root.make_directory("alloc", 01777));
  return root.make_directory(kLogsPath, 01777);
}

}  // namespace drover::client
