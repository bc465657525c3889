#pragma once

#include "base/result.h"
#include "io/os/fd.h"
#include "io/os/files.h"

namespace drover::client {

// An engine or a shim is given a mount's source as a path, and a task could swap a link into that
// path after the agent has checked it. So the agent mounts what it has checked where no task can
// write, and gives that path instead.
class PinnedMounts {
 public:
  // An empty `folder` means that the agent may not mount.
  explicit PinnedMounts(os::Path folder) : folder_(std::move(folder)) {}

  [[nodiscard]] bool is_possible() const { return !folder_.empty(); }
  // Requires: is_possible().
  Result<os::Path> pin(const os::Fd& source);
  // Makes a file to be mounted. Requires: is_possible().
  Result<os::Path> file_with(std::string_view text);

 private:
  os::Path folder_;
  int count_ = 0;
};

// Unmounts and removes the pins. It never deletes the files that were mounted on them.
void remove_pinned_mounts(const os::Path& folder);

}  // namespace drover::client
