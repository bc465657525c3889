#include "agent/drivers/task/pinned_mounts.h"

#include <fcntl.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include <cstdio>
#include <filesystem>

#include "io/os/directory.h"
#include "io/os/system.h"

namespace drover::client {

Result<os::Path> PinnedMounts::pin(const os::Fd& source) {
  TRY(os::make_directory(folder_, 0700));
  os::Path target = folder_ / std::to_string(count_++);
  std::error_code ignored;
  if (std::filesystem::is_directory(os::link_to(source.get()), ignored)) {
    TRY(os::make_directory(target, 0700));
  } else {
    TRY(os::open_file(target, O_WRONLY | O_CREAT));
  }
  if (mount(os::link_to(source.get()).c_str(), target.c_str(), nullptr, MS_BIND | MS_REC,
            nullptr) != 0)
    return os::system_error("cannot mount " + target.native());
  return target;
}

Result<os::Path> PinnedMounts::file_with(std::string_view text) {
  TRY(os::make_directory(folder_, 0700));
  const std::string name = std::to_string(count_++);
  TRY(TRY(os::Directory::open(folder_)).write_file(name, text, 0644, {}));
  return folder_ / name;
}

void remove_pinned_mounts(const os::Path& folder) {
  const auto names =
      os::Directory::open(folder).and_then([](const os::Directory& pins) { return pins.list(""); });
  if (!names) return;
  for (const std::string& name : *names) {
    const os::Path pin = folder / name;
    // Make the pin private first, or the unmount would propagate to the mounts within its source.
    mount(nullptr, pin.c_str(), nullptr, MS_PRIVATE | MS_REC, nullptr);
    umount2(pin.c_str(), MNT_DETACH | UMOUNT_NOFOLLOW);
    std::ignore = std::remove(pin.c_str());
  }
  std::ignore = std::remove(folder.c_str());
}

}  // namespace drover::client
