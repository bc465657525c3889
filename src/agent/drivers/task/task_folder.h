#pragma once

#include <array>

#include "io/os/directory.h"

namespace drover::client {

constexpr std::string_view kLogsPath = "alloc/logs";
constexpr std::string_view kDataPath = "alloc/data";
// A task's folders that the API never serves, and that are deleted when its allocation ends.
constexpr std::array<std::string_view, 2> kSecretFolders{"secrets", "private"};

// How much of the machine a task sees.
enum class View : std::uint8_t { kMachine, kOwnRoot, kContainer };

// One task's part of its allocation's folder.
class TaskFolder {
 public:
  // Requires: make_alloc_folder() has been called.
  static Result<TaskFolder> open(const os::Path& alloc_dir, std::string task, View view,
                                 std::optional<os::Owner> owner);
  // Makes the task's own folders, and those that the group shares.
  [[nodiscard]] Status furnish() const;
  // With `size_mb`, secrets/ is a tmpfs of that size.
  [[nodiscard]] Status make_secrets(std::optional<int> size_mb) const;

  [[nodiscard]] const os::Directory& root() const { return root_; }  // The allocation's folder.
  [[nodiscard]] const os::Path& alloc_dir() const { return alloc_dir_; }
  // The task's folder, relative to root().
  [[nodiscard]] const os::Path& own() const { return own_; }
  [[nodiscard]] std::optional<os::Owner> owner() const { return owner_; }

  // Where the task finds "alloc", "local" or "secrets".
  [[nodiscard]] os::Path as_seen(std::string_view name) const;
  // Maps a path as the task sees it to a path relative to root(). Empty if the path names a file of
  // the host.
  [[nodiscard]] std::optional<os::Path> find(std::string_view path) const;
  // Like find(), for a file to be written. As in Nomad, any other path is taken as relative to the
  // task's folder.
  [[nodiscard]] os::Path destination(std::string_view path) const;
  // Opens a regular file for reading, by its path from root(). The agent may read every task's
  // secrets, so the path must stay in the task's own folder or in alloc/.
  [[nodiscard]] Result<os::Fd> open_own_file(const os::Path& path) const;

 private:
  TaskFolder(os::Directory root, os::Path alloc_dir, os::Path own, View view,
             std::optional<os::Owner> owner);

  os::Directory root_;
  os::Path alloc_dir_;
  os::Path own_;
  View view_;
  std::optional<os::Owner> owner_;
};

bool may_mount();
// Creates only as much of the allocation's folder as is needed to read its logs.
Status make_alloc_folder(const os::Path& alloc_dir);
Status remove_secrets(const os::Path& alloc_dir);

}  // namespace drover::client
