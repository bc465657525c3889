#include "io/os/system.h"

#include <sys/random.h>
#include <sys/resource.h>
#include <unistd.h>

#include <ctime>
#include <utility>

#include "base/check.h"
#include "io/os/files.h"

namespace drover::os {

Instant wall_time() { return std::chrono::system_clock::now(); }

Duration time_since_boot() {
  timespec now{};
  CHECK(clock_gettime(CLOCK_BOOTTIME, &now) == 0);
  return std::chrono::seconds(now.tv_sec) + Duration(now.tv_nsec);
}

Result<std::string> boot_id() {
  return std::string(trim(TRY(read_file("/proc/sys/kernel/random/boot_id"))));
}

std::uint64_t random_seed() {
  std::uint64_t seed = 0;
  CHECK(getentropy(&seed, sizeof seed) == 0);
  return seed;
}

std::string random_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  CHECK(getentropy(bytes.data(), count) == 0);
  return bytes;
}

std::uint64_t raise_open_file_limit() {
  static const std::uint64_t kOriginal = [] {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    const rlim_t original = std::exchange(limit.rlim_cur, limit.rlim_max);
    setrlimit(RLIMIT_NOFILE, &limit);
    return original;
  }();
  return kOriginal;
}

std::string variable(const std::string& name, std::string_view fallback) {
  const char* value = std::getenv(name.c_str());
  return std::string(value == nullptr || *value == '\0' ? fallback : value);
}

StringMap environment() {
  StringMap variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    if (equals != std::string::npos)
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

std::string proc_field(const std::string& file, std::string_view key) {
  for (const std::string& line : split(read_file(file).value_or(""), "\n")) {
    if (line.starts_with(key)) return std::string(trim(line.substr(key.size()), " \t:\""));
  }
  return "";
}

}  // namespace drover::os
