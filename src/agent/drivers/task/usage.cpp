#include "agent/drivers/task/usage.h"

#include <sys/statvfs.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "io/os/system.h"

namespace drover::client {
namespace {

std::int64_t memory_field(std::string_view key) {
  return std::strtoll(os::proc_field("/proc/meminfo", key).c_str(), nullptr, 10) * 1024;
}

}  // namespace

Fullness measure_fullness(const os::Path& path) {
  struct statvfs disk{};
  statvfs(path.c_str(), &disk);
  const auto percent = [](std::uint64_t used, std::uint64_t left) {
    return used == 0 ? 0 : 100.0 * static_cast<double>(used) / static_cast<double>(used + left);
  };
  return {percent(disk.f_blocks - disk.f_bfree, disk.f_bavail),
          percent(disk.f_files - disk.f_ffree, disk.f_ffree)};
}

Headroom measure_headroom(const os::Path& alloc_root) {
  std::error_code error;
  const std::filesystem::space_info disk = std::filesystem::space(alloc_root, error);
  const auto in_mb = [&](std::uintmax_t bytes) {
    return error ? 0 : static_cast<std::int64_t>(bytes) / kMebibyte;
  };
  return {memory_field("MemAvailable") / kMebibyte, in_mb(disk.available), in_mb(disk.capacity)};
}

void Usage::add(const Usage& other) {
  user_cores += other.user_cores;
  system_cores += other.system_cores;
  now.throttled_time += other.now.throttled_time;
  for (const auto count : {&Counters::throttled_periods, &Counters::rss, &Counters::cache,
                           &Counters::swap, &Counters::memory, &Counters::processes})
    now.*count += other.now.*count;
}

std::map<std::string, Usage> measure_rates(const Sample& sample) {
  const Duration began = os::time_since_boot();
  const std::map<std::string, Counters> before = sample();
  std::map<std::string, Usage> usages;
  if (before.empty()) return usages;
  std::this_thread::sleep_for(100ms);
  const std::chrono::duration<double> elapsed = os::time_since_boot() - began;
  for (const auto& [name, now] : sample()) {
    const Counters* then = lookup(before, name);
    if (then == nullptr) continue;
    usages[name] = {now, std::max(0.0, (now.user_time - then->user_time) / elapsed),
                    std::max(0.0, (now.system_time - then->system_time) / elapsed)};
  }
  return usages;
}

HostUsage measure_host(const os::Path& alloc_root) {
  const auto sample = [] {
    std::map<std::string, Counters> cores;
    for (const std::string& line : split(os::read_file("/proc/stat").value_or(""), "\n")) {
      const Strings words = split(line, " ");
      if (!line.starts_with("cpu") || words[0] == "cpu" || words.size() < 8) continue;
      const auto time = [&](std::size_t column) {
        return Duration(1s) / sysconf(_SC_CLK_TCK) *
               parse_integer<std::int64_t>(words[column]).value_or(0);
      };
      // user and nice; system, irq and softirq.
      cores[words[0]] = {.user_time = time(1) + time(2),
                         .system_time = time(3) + time(6) + time(7)};
    }
    return cores;
  };
  std::error_code ignored;
  return {measure_rates(sample),
          memory_field("MemTotal"),
          memory_field("MemAvailable"),
          memory_field("MemFree"),
          std::filesystem::space(alloc_root, ignored),
          os::time_since_boot()};
}

}  // namespace drover::client
