#include "io/os/files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "base/text.h"
#include "io/os/directory.h"

namespace drover::os {

Failure system_error(std::string_view what) {
  const int number = errno;
  const bool absent = number == ENOENT || number == ENOTDIR;
  return fail(absent ? Error::Code::kNotFound : Error::Code::kUnavailable, "{}: {}", what,
              std::generic_category().message(number));
}

Result<Fd> open_file(const Path& path, int flags, mode_t mode) {
  Fd fd(open(path.c_str(), flags | O_CLOEXEC, mode));
  if (!fd) return system_error(path.native());
  return fd;
}

Result<std::string> read_all(int fd, std::size_t limit, std::string_view name) {
  std::string bytes;
  std::array<char, 16384> buffer{};
  while (bytes.size() <= limit) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(fd, buffer.data(), buffer.size()));
    if (count < 0) return system_error(name);
    if (count == 0) return bytes;
    bytes.append(buffer.data(), count);
  }
  const bool is_small = limit < (1U << 20U);
  return invalid("{}: the file exceeds the size limit of {} {}", name,
                 limit >> (is_small ? 10U : 20U), is_small ? "KiB" : "MiB");
}

Result<std::string> read_file(const Path& path, std::size_t limit) {
  return read_all(TRY(open_file(path, O_RDONLY)).get(), limit, path.native());
}

Result<std::string> read_input(const std::string& path, std::size_t limit) {
  return path == "-" ? read_all(STDIN_FILENO, limit, "<stdin>") : read_file(path, limit);
}

Result<std::string> read_value(const Path& path) {
  return std::string(trim(clean_text(TRY(read_file(path)))));
}

Status write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(fd, bytes.data(), bytes.size()));
    if (count < 0) return system_error("write");
    bytes.remove_prefix(count);
  }
  return {};
}

Status write_file_durably(const Path& path, std::string_view bytes) {
  const Path draft = path.native() + ".new";
  const Fd file = TRY(open_file(draft, O_WRONLY | O_CREAT | O_TRUNC));
  TRY(write_all(file.get(), bytes));
  const Fd parent = TRY(open_file(path.parent_path(), O_RDONLY | O_DIRECTORY));
  if (fsync(file.get()) != 0 || rename(draft.c_str(), path.c_str()) != 0 ||
      fsync(parent.get()) != 0) {
    return system_error(path.native());
  }
  return {};
}

Status make_directory(const Path& path, mode_t mode) {
  std::error_code error;
  if (std::filesystem::create_directories(path, error) && chmod(path.c_str(), mode) != 0) {
    return system_error(path.native());
  }
  if (error) return unavailable("{}: {}", path.native(), error.message());
  return {};
}

Status remove_tree(const Path& path) {
  const Status status = TRY(Directory::open(path.parent_path())).remove_tree(path.filename());
  return !status && status.error().code == Error::Code::kNotFound ? Status() : status;
}

}  // namespace drover::os
