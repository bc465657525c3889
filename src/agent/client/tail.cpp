#include "agent/client/tail.h"

#include <algorithm>

#include "agent/drivers/task/task_folder.h"

namespace drover::client {
namespace {

std::int64_t position(Tail::Start start, std::int64_t size) {
  const std::int64_t offset = std::min(start.offset, size);
  return start.from_end ? size - offset : offset;
}

}  // namespace

Result<Tail> Tail::of_file(AllocFiles files, std::string path, Start start) {
  Tail tail(std::move(files));
  tail.file_ = TRY(tail.files_.open_for_reading(path));
  tail.offset_ = position(start, TRY(tail.files_.stat(path)).size);
  tail.path_ = std::move(path);
  return tail;
}

Result<Tail> Tail::of_log(AllocFiles files, const std::string& task, const std::string& stream,
                          Start start) {
  Tail tail(std::move(files));
  tail.log_prefix_ = fmt::format("{}.{}.", task, stream);
  if (start.file) {
    TRY(tail.open_part(*start.file, start.offset));
    return tail;
  }
  const std::vector<Part> parts = TRY(tail.log_parts());
  std::int64_t total = 0;
  for (const Part& part : parts) total += part.size;
  std::int64_t skip = position(start, total);
  for (const Part& part : parts) {
    if (skip <= part.size) {
      TRY(tail.open_part(part.index, skip));
      break;
    }
    skip -= part.size;
  }
  return tail;
}

Result<std::vector<Tail::Part>> Tail::log_parts() const {
  std::vector<Part> parts;
  for (const FileInfo& file : TRY(files_.list(kLogsPath))) {
    if (!file.name.starts_with(log_prefix_) || !S_ISREG(file.mode)) continue;
    if (const auto index = parse_integer<std::int64_t>(file.name.substr(log_prefix_.size()))) {
      parts.push_back({*index, file.size});
    }
  }
  std::ranges::sort(parts, {}, &Part::index);
  return parts;
}

Status Tail::open_part(std::int64_t index, std::int64_t offset) {
  index_ = index;
  offset_ = offset;
  path_ = fmt::format("{}/{}{}", kLogsPath, log_prefix_, index);
  Result<os::Fd> file = files_.open_for_reading(path_);
  // Rotation may have just deleted the file. The next read then moves on to a later one.
  if (!file && file.error().code != Error::Code::kNotFound) return Failure(file.error());
  file_ = file ? *std::move(file) : os::Fd();
  return {};
}

Result<Tail::Chunk> Tail::read_current(std::size_t limit) {
  Chunk chunk{.file = path_, .offset = offset_};
  if (!file_) return chunk;
  struct stat status{};
  if (fstat(file_.get(), &status) != 0) return os::system_error(path_);
  if (status.st_size < offset_) {
    offset_ = 0;
    chunk.event = "file truncated";
  }
  chunk.data.resize(std::min<std::size_t>(limit, status.st_size - offset_));
  const ssize_t count = pread(file_.get(), chunk.data.data(), chunk.data.size(), offset_);
  if (count < 0) return os::system_error(path_);
  chunk.data.resize(count);
  chunk.offset = offset_ += count;
  if (count == 0 && status.st_nlink == 0 && log_prefix_.empty()) chunk.event = "file deleted";
  return chunk;
}

Result<Tail::Chunk> Tail::read(std::size_t limit) {
  while (true) {
    Chunk chunk = TRY(read_current(limit));
    if (!chunk.data.empty() || log_prefix_.empty()) return chunk;
    const std::vector<Part> parts = TRY(log_parts());
    const auto next = std::ranges::upper_bound(parts, index_, {}, &Part::index);
    if (next == parts.end()) return chunk;
    // This part may have had its last bytes added between the read and the listing.
    chunk = TRY(read_current(limit));
    if (!chunk.data.empty()) return chunk;
    TRY(open_part(next->index, 0));
  }
}

}  // namespace drover::client
