#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>

#include "base/text.h"
#include "io/os/files.h"

namespace drover::testing {

inline std::string read(const os::Path& path) { return os::read_file(path).value(); }

// Sorted, and from any depth.
inline std::vector<os::Path> files_ending(const os::Path& folder, std::string_view suffix) {
  std::vector<os::Path> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.path().native().ends_with(suffix)) paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  EXPECT_FALSE(paths.empty()) << folder;
  return paths;
}

inline os::Path data(std::string_view name) { return os::Path(TESTS_DIR) / "data" / name; }

class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::string name = ::testing::TempDir() + "drover-test-XXXXXX";
    path_ = mkdtemp(name.data());
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() { EXPECT_TRUE(os::remove_tree(path_)); }

  os::Path operator/(std::string_view name) const { return path_ / name; }

 private:
  os::Path path_;
};

template <class T>
std::string error_of(const Result<T>& result) {
  return result ? "no error" : result.error().message;
}

}  // namespace drover::testing
