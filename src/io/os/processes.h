#pragma once

// Reads the process table. The shim uses this too, so it depends on nothing else in Drover.

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace drover::os {

struct Process {
  pid_t pid = 0;
  pid_t parent = 0;
  std::uint64_t start_ticks = 0;  // With the pid, this names one process for the whole boot.
  std::uint64_t cpu_ticks = 0;    // Includes the children that the process has waited for.
  std::uint64_t resident_pages = 0;
};

// This process's pid as /proc shows it. In a new PID namespace, that differs from getpid().
pid_t own_pid();
std::optional<Process> read_process(pid_t pid);
std::vector<Process> all_processes();
std::vector<Process> descendants(pid_t ancestor, const std::vector<Process>& all);
// Whether it was started with this "NAME=value". False for a zombie.
bool has_in_environment(const Process& process, std::string_view entry);
bool is_in_cgroup_named(pid_t pid, std::string_view part);
// Never reaches another process that has taken over the pid.
void signal_process(const Process& process, int signal);

// Signals every process that descends from this one.
void signal_descendants(int signal);

}  // namespace drover::os
