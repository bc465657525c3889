#include "client/usage.h"

#include <sys/statvfs.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "client/fingerprint.h"
#include "os/processes.h"
#include "os/system.h"

namespace drover::client {
namespace {

// Calls `sample`, which adds up CPU ticks into `cores`, twice, and turns the growth into a rate.
std::map<std::string, Usage> rates(auto sample) {
  const Duration began = os::time_since_boot();
  std::map<std::string, Usage> before = sample();
  std::this_thread::sleep_for(100ms);
  const double ticks = std::chrono::duration<double>(os::time_since_boot() - began).count() *
                       static_cast<double>(sysconf(_SC_CLK_TCK));
  std::map<std::string, Usage> after = sample();
  for (auto& [name, usage] : after)
    usage.cores = std::max(0.0, usage.cores - before[name].cores) / ticks;
  return after;
}

std::int64_t memory_field(std::string_view key) {
  return std::strtoll(proc_field("/proc/meminfo", key).c_str(), nullptr, 10) * 1024;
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
  constexpr std::int64_t kMebibyte = 1 << 20;
  std::error_code error;
  const std::filesystem::space_info disk = std::filesystem::space(alloc_root, error);
  const auto in_mb = [&](std::uintmax_t bytes) {
    return error ? 0 : static_cast<std::int64_t>(bytes) / kMebibyte;
  };
  return {memory_field("MemAvailable") / kMebibyte, in_mb(disk.available), in_mb(disk.capacity)};
}

HostUsage measure_host(const os::Path& alloc_root) {
  const auto sample = [] {
    Usage usage{0, memory_field("MemTotal") - memory_field("MemAvailable")};
    const Strings ticks = split(proc_field("/proc/stat", "cpu "), " ");
    for (const std::size_t busy : {0, 1, 2, 5, 6}) {  // user, nice, system, irq and softirq.
      if (busy < ticks.size()) usage.cores += std::strtod(ticks[busy].c_str(), nullptr);
    }
    return std::map<std::string, Usage>{{"host", usage}};
  };
  std::error_code ignored;
  return {rates(sample).at("host"), memory_field("MemTotal"),
          std::filesystem::space(alloc_root, ignored), os::time_since_boot()};
}

std::map<std::string, Usage> measure_tasks(const std::map<std::string, pid_t>& shims) {
  if (shims.empty()) return {};
  return rates([&] {
    std::map<std::string, Usage> tasks;
    const std::vector<os::Process> all = os::all_processes();
    for (const auto& [name, shim] : shims) {
      for (const os::Process& process : os::descendants(shim, all)) {
        tasks[name].cores += static_cast<double>(process.cpu_ticks);
        tasks[name].memory_bytes +=
            static_cast<std::int64_t>(process.resident_pages) * sysconf(_SC_PAGESIZE);
      }
    }
    return tasks;
  });
}

}  // namespace drover::client
