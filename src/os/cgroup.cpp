#include "os/cgroup.h"

#include <fcntl.h>
#include <ftw.h>

#include <cerrno>
#include <tuple>

#include "os/fd.h"

namespace drover::os {

void kill_cgroup(const std::string& path) {
  if (path.empty()) return;
  const Fd file(open((path + "/cgroup.kill").c_str(), O_WRONLY | O_CLOEXEC));
  if (file) std::ignore = write(file.get(), "1", 1);
}

bool remove_cgroup(const std::string& path) {
  if (path.empty() || rmdir(path.c_str()) == 0 || errno != EBUSY) return true;
  const auto remove = [](const char* entry, const struct stat*, int type, FTW*) {
    return type == FTW_DP ? rmdir(entry) : 0;
  };
  return nftw(path.c_str(), remove, 16, FTW_DEPTH | FTW_PHYS) == 0;
}

}  // namespace drover::os
