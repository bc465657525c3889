#include "agent/client/alloc_files.h"

#include <fcntl.h>

#include <algorithm>

#include "agent/drivers/task/task_folder.h"

namespace drover::client {
namespace {

Result<FileInfo> describe(int directory, const std::string& entry, std::string name) {
  struct stat status{};
  if (fstatat(directory, entry.c_str(), &status, AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW) != 0)
    return os::system_error(name);
  return FileInfo{
      std::move(name), status.st_mode, status.st_size,
      Instant(std::chrono::seconds(status.st_mtim.tv_sec) + Duration(status.st_mtim.tv_nsec))};
}

os::Path inside(std::string_view path) { return os::Path(path).relative_path(); }

}  // namespace

Result<AllocFiles> AllocFiles::open(const os::Path& alloc_dir) {
  Result<os::Directory> root = os::Directory::open(alloc_dir);
  if (root) return AllocFiles(*std::move(root));
  if (root.error().code != Error::Code::kNotFound) return Failure(root.error());
  return not_found("the allocation has no files: none of its tasks has started");
}

// Checks where the path really leads, so that a link to a secret is refused too.
Result<os::Fd> AllocFiles::locate(std::string_view path) const {
  os::Fd handle = TRY(root_.open_file(inside(path), O_PATH));
  const Strings parts = split(
      TRY(os::real_path(handle.get())).lexically_relative(TRY(os::real_path(root_.fd()))).native(),
      "/");
  if (parts.size() > 1 && parts[0] != "alloc" && std::ranges::count(kSecretFolders, parts[1]) > 0) {
    return fail(Error::Code::kForbidden, "Reading secret file prohibited: {}", path);
  }
  return handle;
}

Result<FileInfo> AllocFiles::stat(std::string_view path) const {
  const std::string name = os::Path(trim(path, "/")).filename();
  return describe(TRY(locate(path)).get(), "", name.empty() ? "/" : name);
}

Result<std::vector<FileInfo>> AllocFiles::list(std::string_view path) const {
  const os::Fd handle = TRY(locate(path));
  const os::Directory directory = TRY(os::Directory::open(os::link_to(handle.get())));
  std::vector<FileInfo> entries;
  for (const std::string& name : TRY(directory.list(""))) {
    // A file that has just been deleted is left out.
    if (Result<FileInfo> info = describe(handle.get(), name, name))
      entries.push_back(*std::move(info));
  }
  return entries;
}

Result<os::Fd> AllocFiles::open_for_reading(std::string_view path) const {
  const os::Fd handle = TRY(locate(path));
  if (!S_ISREG(TRY(describe(handle.get(), "", std::string(path))).mode)) {
    return invalid("{} is not a regular file", quote(path));
  }
  return os::open_file(os::link_to(handle.get()), O_RDONLY);
}

}  // namespace drover::client
