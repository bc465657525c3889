#pragma once

#include <vector>

#include "base/time.h"
#include "io/os/directory.h"

namespace drover::client {

struct FileInfo {
  std::string name;
  mode_t mode = 0;
  std::int64_t size = 0;
  Instant modified{};
};

// An allocation's directory as the API may see it: nothing outside, no secrets, and only regular
// files are read.
class AllocFiles {
 public:
  static Result<AllocFiles> open(const os::Path& alloc_dir);

  [[nodiscard]] Result<FileInfo> stat(std::string_view path) const;
  [[nodiscard]] Result<std::vector<FileInfo>> list(std::string_view path) const;
  [[nodiscard]] Result<os::Fd> open_for_reading(std::string_view path) const;

 private:
  explicit AllocFiles(os::Directory root) : root_(std::move(root)) {}
  [[nodiscard]] Result<os::Fd> locate(std::string_view path) const;

  os::Directory root_;
};

}  // namespace drover::client
