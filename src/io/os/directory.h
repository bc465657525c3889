#pragma once

#include <sys/stat.h>

#include <limits>
#include <optional>

#include "base/text.h"
#include "io/os/files.h"

namespace drover::os {

struct Owner {
  uid_t user;
  gid_t group;
};

// A directory that no path can lead out of, by `..` or by a symbolic link. The kernel checks
// while it resolves (openat2), so a task that swaps a link in at the last moment gains nothing.
// An escape is an Error::Code::kForbidden.
class Directory {
 public:
  static Result<Directory> open(const Path& path);

  [[nodiscard]] int fd() const { return fd_.get(); }
  [[nodiscard]] Result<Fd> open_file(const Path& path, int flags, mode_t mode = 0) const;
  // Leaves an existing directory as it is.
  [[nodiscard]] Status make_directory(const Path& path, mode_t mode,
                                      std::optional<Owner> owner = {}) const;
  // Creates a directory and any missing parents. An existing directory is left as it is.
  [[nodiscard]] Status make_directories(const Path& path, std::optional<Owner> owner) const;
  // Creates a directory, or sets the mode and the owner of an existing one. A link in its place is
  // replaced.
  [[nodiscard]] Status claim_directory(const Path& path, mode_t mode,
                                       std::optional<Owner> owner) const;
  // Renames `path` to `to` in `other`. A folder is merged into an existing folder, and a file
  // replaces a file. Where a file and a folder clash, the newcomer replaces what is there if that
  // lies deeper than `lasting_depth`. At any other clash, nothing is moved.
  [[nodiscard]] Status move(const Path& path, const Directory& other, const Path& to,
                            int lasting_depth = std::numeric_limits<int>::max()) const;
  // False for a symbolic link to a directory.
  [[nodiscard]] bool has_directory(const Path& path) const;
  // Makes missing parents too. A reader sees the old file or the new one, whole. A link in its
  // place is replaced, not followed.
  [[nodiscard]] Status write_file(const Path& path, std::string_view bytes, mode_t mode,
                                  std::optional<Owner> owner) const;
  [[nodiscard]] Status remove_tree(const Path& path) const;
  [[nodiscard]] Result<Strings> list(const Path& path) const;  // Sorted.

 private:
  explicit Directory(Fd fd) : fd_(std::move(fd)) {}
  [[nodiscard]] Result<Directory> parent_of(const Path& path) const;
  [[nodiscard]] Status merge(const Path& path, const Directory& other, const Path& to,
                             int lasting_depth, bool is_trial) const;
  [[nodiscard]] Status remove_entry(const std::string& name, int depth) const;

  Fd fd_;
};

// A path that leads to this very file, whatever has been renamed since it was opened.
Path link_to(int fd);
// Where an open file really is, with every link resolved.
Result<Path> real_path(int fd);

}  // namespace drover::os
