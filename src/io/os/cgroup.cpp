#include "io/os/cgroup.h"

#include <fcntl.h>
#include <ftw.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <cstdlib>

#include "io/os/fd.h"

namespace drover::os {

bool make_cgroup(const std::string& path) {
  return path.empty() || mkdir(path.c_str(), 0755) == 0 || errno == EEXIST;
}

bool write_setting(const std::string& file, std::string_view value) {
  const Fd fd(open(file.c_str(), O_WRONLY | O_CLOEXEC));
  return fd && write(fd.get(), value.data(), value.size()) >= 0;
}

std::int64_t read_counter(const std::string& file, std::string_view key) {
  const Fd fd(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 4096> text{'\n'};
  if (!fd || read(fd.get(), &text[1], text.size() - 2) < 0) return 0;
  const std::string label = key.empty() ? "\n" : "\n" + std::string(key) + " ";
  const std::size_t at = std::string_view(text.data()).find(label);
  return at == std::string::npos ? 0 : std::strtoll(&text[at + label.size()], nullptr, 10);
}

void kill_cgroup(const std::string& path) {
  if (!path.empty()) write_setting(path + "/cgroup.kill", "1");
}

bool remove_cgroup(const std::string& path) {
  if (path.empty() || rmdir(path.c_str()) == 0 || errno != EBUSY) return true;
  const auto remove = [](const char* entry, const struct stat*, int type, FTW*) {
    return type == FTW_DP ? rmdir(entry) : 0;
  };
  return nftw(path.c_str(), remove, 16, FTW_DEPTH | FTW_PHYS) == 0;
}

}  // namespace drover::os
