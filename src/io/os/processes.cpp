#include "io/os/processes.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/syscall.h>

#include <array>
#include <cstdlib>
#include <map>
#include <memory>
#include <string>

#include "io/os/fd.h"

namespace drover::os {
namespace {

std::string read_entry(pid_t pid, const char* name) {
  const Fd file(open(("/proc/" + std::to_string(pid) + name).c_str(), O_RDONLY | O_CLOEXEC));
  std::string text;
  std::array<char, 2048> buffer{};
  for (ssize_t count = 0; file && (count = read(file.get(), buffer.data(), buffer.size())) > 0;) {
    text.append(buffer.data(), count);
  }
  return text;
}

}  // namespace

pid_t own_pid() {
  std::array<char, 16> name{};
  if (readlink("/proc/self", name.data(), name.size() - 1) < 0) return 0;
  return static_cast<pid_t>(std::strtol(name.data(), nullptr, 10));
}

std::optional<Process> read_process(pid_t pid) {
  const std::string stat = read_entry(pid, "/stat");
  // The name may hold anything, so count from its end. Numbers are as in proc(5).
  const std::size_t name_end = stat.rfind(')');
  if (name_end == std::string::npos || name_end + 3 >= stat.size()) return std::nullopt;
  std::array<std::uint64_t, 25> fields{};
  const char* next = stat.c_str() + name_end + 3;
  for (std::size_t number = 4; number < fields.size(); ++number) {
    char* end = nullptr;
    fields[number] = std::strtoull(next, &end, 10);
    next = end;
  }
  return Process{.pid = pid,
                 .parent = static_cast<pid_t>(fields[4]),
                 .start_ticks = fields[22],
                 .cpu_ticks = fields[14] + fields[15] + fields[16] + fields[17],
                 .resident_pages = fields[24]};
}

std::vector<Process> all_processes() {
  std::vector<Process> all;
  const std::unique_ptr<DIR, int (*)(DIR*)> table(opendir("/proc"), closedir);
  while (const dirent* entry = table ? readdir(table.get()) : nullptr) {
    const auto pid = static_cast<pid_t>(std::strtol(entry->d_name, nullptr, 10));
    if (const auto process = pid > 0 ? read_process(pid) : std::nullopt) all.push_back(*process);
  }
  return all;
}

std::vector<Process> descendants(pid_t ancestor, const std::vector<Process>& all) {
  std::multimap<pid_t, Process> by_parent;
  for (const Process& process : all) by_parent.emplace(process.parent, process);
  std::vector<Process> found{{.pid = ancestor}};
  for (std::size_t i = 0; i < found.size(); ++i) {
    while (const auto child = by_parent.extract(found[i].pid)) {
      // The table is not read in one instant: a child older than its parent names a reused pid.
      if (child.mapped().start_ticks >= found[i].start_ticks) found.push_back(child.mapped());
    }
  }
  found.erase(found.begin());
  return found;
}

bool has_in_environment(const Process& process, std::string_view entry) {
  const std::string environment = '\0' + read_entry(process.pid, "/environ");
  return environment.find('\0' + std::string(entry) + '\0') != std::string::npos;
}

bool is_in_cgroup_named(pid_t pid, std::string_view part) {
  return read_entry(pid, "/cgroup").find(part) != std::string::npos;
}

void signal_process(const Process& process, int signal) {
  // The handle pins whichever process has the pid now, and the start time then proves that it is
  // the same one. The handle comes from /proc, as the pid did, since the caller may be in another
  // PID namespace.
  const Fd handle(open(("/proc/" + std::to_string(process.pid)).c_str(), O_DIRECTORY | O_CLOEXEC));
  const std::optional<Process> now = read_process(process.pid);
  if (handle && now && now->start_ticks == process.start_ticks) {
    syscall(SYS_pidfd_send_signal, handle.get(), signal, nullptr, 0);
  }
}

void signal_descendants(int signal) {
  for (const Process& process : descendants(own_pid(), all_processes()))
    signal_process(process, signal);
}

}  // namespace drover::os
