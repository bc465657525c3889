#pragma once

#include "agent/client/alloc_files.h"

namespace drover::client {

// Reads a file, or a task's rotating log, as it grows.
class Tail {
 public:
  struct Start {
    std::int64_t offset = 0;
    bool from_end = false;
    // For a log, the number of the rotated file that `offset` refers to.
    std::optional<std::int64_t> file{};
  };
  struct Chunk {
    std::string data;  // Empty when there is nothing more for now.
    std::string file;
    std::int64_t offset = 0;  // The offset in `file` just after the data.
    std::string event;        // "file truncated" or "file deleted".
  };

  static Result<Tail> of_file(AllocFiles files, std::string path, Start start);
  // `stream` is "stdout" or "stderr". The log need not exist yet.
  static Result<Tail> of_log(AllocFiles files, const std::string& task, const std::string& stream,
                             Start start);

  Result<Chunk> read(std::size_t limit);

 private:
  struct Part {
    std::int64_t index;
    std::int64_t size;
  };

  explicit Tail(AllocFiles files) : files_(std::move(files)) {}
  [[nodiscard]] Result<std::vector<Part>> log_parts() const;
  Status open_part(std::int64_t index, std::int64_t offset);
  Result<Chunk> read_current(std::size_t limit);

  AllocFiles files_;
  std::string log_prefix_;  // Empty for a plain file.
  std::int64_t index_ = -1;
  std::string path_;
  os::Fd file_;
  std::int64_t offset_ = 0;
};

}  // namespace drover::client
