#pragma once

#include <optional>

#include "base/result.h"
#include "io/os/fd.h"
#include "io/os/files.h"

namespace drover::store {

// SQLite takes a damaged frame for the end of its write-ahead log, and silently drops the later
// commits. To detect that, the log's length is noted in a file beside it. The note is written after
// each commit and never synced, so it can lag the log but never lead it.
class LogEnd {
 public:
  // Requires: SQLite has opened the database, and its log.
  static Result<LogEnd> open(const os::Path& database);

  // Empty unless the note is about the present log.
  [[nodiscard]] std::optional<int> noted_frames() const;
  void note(int frames) const;

 private:
  LogEnd(os::Fd log, os::Fd note) : log_(std::move(log)), note_(std::move(note)) {}

  os::Fd log_;
  os::Fd note_;
};

}  // namespace drover::store
