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
// Like read_file(), but "-" means standard input. /dev/stdin is not used, because opening it fails
// for a socket and after sudo.
Result<std::string> read_input(const std::string& path, std::size_t limit = 8U << 20U);
// Reads a file that holds one value, such as a token, and strips whitespace and any byte-order
// mark.
Result<std::string> read_value(const Path& path);
Status write_all(int fd, std::string_view bytes);
// Replaces the file in one step, and returns once that is on disk.
Status write_file_durably(const Path& path, std::string_view bytes);
// Creates a directory and any missing parents. Sets `mode`, whatever the umask, only on a directory
// that it creates.
Status make_directory(const Path& path, mode_t mode);
// Removes a tree, even where a task has taken away the owner's permissions. Follows no symbolic
// link.
Status remove_tree(const Path& path);

}  // namespace drover::os
