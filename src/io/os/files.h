#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>

#include "base/result.h"
#include "io/os/fd.h"

namespace drover::os {

using Path = std::filesystem::path;

// "what: reason", from errno.
Failure system_error(std::string_view what);

// Always with O_CLOEXEC.
Result<Fd> open_file(const Path& path, int flags, mode_t mode = 0600);
Result<std::string> read_all(int fd, std::size_t limit, std::string_view name);
Result<std::string> read_file(const Path& path, std::size_t limit = 8U << 20U);
// The same, but "-" is standard input. Opening /dev/stdin fails for a socket, and after sudo.
Result<std::string> read_input(const std::string& path, std::size_t limit = 8U << 20U);
// For a file that holds one value, such as a token: without the space and marks that editors add.
Result<std::string> read_value(const Path& path);
Status write_all(int fd, std::string_view bytes);
// Replaces the file in one step, and returns once that is on disk.
Status write_file_durably(const Path& path, std::string_view bytes);
// With missing parents. Sets `mode`, whatever the umask, only on a directory that it creates.
Status make_directory(const Path& path, mode_t mode);
// Also where a task has taken away its owner's permissions. Follows no link.
Status remove_tree(const Path& path);

}  // namespace drover::os
