#include "programs/shim/log_files.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <charconv>
#include <memory>

#include "agent/contracts/shim.h"

namespace drover::shim {
namespace {

std::int64_t newest_index(const std::string& prefix) {
  std::int64_t newest = 0;
  const int fd = openat(kLogsFd, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const std::unique_ptr<DIR, int (*)(DIR*)> logs(fd < 0 ? nullptr : fdopendir(fd), closedir);
  while (const dirent* entry = logs ? readdir(logs.get()) : nullptr) {
    const std::string_view name = entry->d_name;
    int index = 0;
    if (name.starts_with(prefix) &&
        std::from_chars(name.begin() + prefix.size(), name.end(), index).ptr == name.end()) {
      newest = std::max<std::int64_t>(newest, index);
    }
  }
  return newest;
}

}  // namespace

LogFiles::LogFiles(std::string prefix, std::int64_t file_size, std::int64_t files)
    : prefix_(std::move(prefix)), file_size_(file_size), files_(files) {
  if (files_ == 0) return;
  index_ = newest_index(prefix_);
  open_current();
}

bool LogFiles::open_current() {
  unlinkat(kLogsFd, (prefix_ + std::to_string(index_ - files_)).c_str(), 0);
  // The task may have put a link or a FIFO in the file's place.
  file_ = os::Fd(openat(kLogsFd, (prefix_ + std::to_string(index_)).c_str(),
                        O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0644));
  struct stat status{};
  if (file_ && (fstat(file_.get(), &status) != 0 || status.st_nlink != 1)) file_.close();
  written_ = file_ ? status.st_size : 0;
  return static_cast<bool>(file_);
}

// Near a file's end, it takes only whole lines. Nothing is held back to wait for a line's end.
std::string_view LogFiles::part_that_fits(std::string_view bytes) const {
  constexpr std::int64_t kLongestWholeLine = 32 << 10;
  const std::int64_t room = std::max<std::int64_t>(file_size_ - written_, 0);
  if (std::ssize(bytes) <= room - kLongestWholeLine) return bytes;
  const std::string_view lines = bytes.substr(0, bytes.substr(0, room).rfind('\n') + 1);
  if (!lines.empty() || (written_ > 0 && !is_in_line_)) return lines;
  return bytes.substr(0, room);
}

void LogFiles::append(std::string_view bytes) {
  while (files_ > 0 && !bytes.empty()) {
    if (!file_ && !open_current()) return;
    const std::string_view part = part_that_fits(bytes);
    if (part.empty()) {
      ++index_;
      file_.close();
      continue;
    }
    const ssize_t count = write(file_.get(), part.data(), part.size());
    if (count <= 0) return;
    written_ += count;
    is_in_line_ = part[count - 1] != '\n';
    bytes.remove_prefix(count);
  }
}

}  // namespace drover::shim
