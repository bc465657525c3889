#include "agent/drivers/task/cgroups.h"

#include <fmt/format.h>
#include <mntent.h>
#include <sched.h>

#include <algorithm>
#include <set>

#include "agent/drivers/task/cpu_weight.h"
#include "io/os/cgroup.h"

namespace drover::client {
namespace {

constexpr const char* kSlice = "drover.slice";
constexpr const char* kTime = "cpuacct";
constexpr std::array kControllers{"cpu", kTime, "cpuset", "memory", "pids"};

std::string read_setting(const os::Path& file) {
  return std::string(trim(os::read_file(file).value_or("")));
}

bool is_usable(const os::Path& slice) {
  return os::make_cgroup(slice) && access(slice.c_str(), W_OK) == 0;
}

std::vector<int> allowed_cores() {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  std::vector<int> cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &allowed)) cores.push_back(core);
  }
  return cores;
}

}  // namespace

std::int64_t cpu_shares_of(const model::Task& task, const model::Node& node) {
  const std::int64_t mhz =
      task.resources.cpu + (std::int64_t{task.resources.cores} * node.mhz_per_core);
  return std::clamp<std::int64_t>(mhz, 2, 262144);  // The kernel's range.
}

std::string list_of_cores(const std::vector<int>& cores) {
  return fmt::format("{}", fmt::join(cores, ","));
}

Groups Groups::below(const std::string& name) const {
  Groups inner = *this;
  for (auto& [controller, group] : inner.by_controller) group.folder /= name;
  return inner;
}

bool Groups::is_unified(std::string_view controller) const {
  const Group* group = lookup(by_controller, controller);
  return group != nullptr && group->is_unified;
}

std::string Groups::file(std::string_view controller, std::string_view v2_file,
                         std::string_view v1_file) const {
  const Group* group = lookup(by_controller, controller);
  const std::string_view chosen = is_unified(controller) ? v2_file : v1_file;
  return group == nullptr || chosen.empty() ? "" : (group->folder / chosen).native();
}

Strings Groups::older_folders() const {
  std::set<std::string> folders;  // Two controllers may share a tree.
  for (const auto& [controller, group] : by_controller) {
    if (!group.is_unified) folders.insert(group.folder);
  }
  return {folders.begin(), folders.end()};
}

std::optional<Counters> Groups::measure() const {
  const std::string usage = file("memory", "memory.current", "memory.usage_in_bytes");
  if (access(usage.c_str(), R_OK) != 0 || !by_controller.contains(kTime)) return std::nullopt;
  const auto memory = [&](std::string_view v2_key, std::string_view v1_key) {
    return os::read_counter(file("memory", "memory.stat", "memory.stat"),
                            is_unified("memory") ? v2_key : v1_key);
  };
  const auto time = [&](std::string_view v2_key, std::string_view v1_file) -> Duration {
    const std::string path = file(kTime, "cpu.stat", v1_file);
    if (is_unified(kTime)) return std::chrono::microseconds(os::read_counter(path, v2_key));
    return Duration(os::read_counter(path));
  };
  const std::string throttling = file("cpu", "cpu.stat", "cpu.stat");
  return Counters{
      .user_time = time("user_usec", "cpuacct.usage_user"),
      .system_time = time("system_usec", "cpuacct.usage_sys"),
      .throttled_periods = os::read_counter(throttling, "nr_throttled"),
      .throttled_time = std::chrono::microseconds(os::read_counter(throttling, "throttled_usec")) +
                        Duration(os::read_counter(throttling, "throttled_time")),
      .rss = memory("anon", "total_rss"),
      .cache = memory("file", "total_cache"),
      .swap = os::read_counter(file("memory", "memory.swap.current", "memory.stat"),
                               is_unified("memory") ? "" : "total_swap"),
      .memory = os::read_counter(usage),
      .processes = os::read_counter(file("pids", "pids.current", "pids.current"))};
}

Cgroups Cgroups::discover() {
  Cgroups found;
  const std::unique_ptr<FILE, int (*)(FILE*)> mounts(setmntent("/proc/self/mounts", "re"),
                                                     endmntent);
  while (const mntent* mount = mounts ? getmntent(mounts.get()) : nullptr) {
    if (std::string_view(mount->mnt_type) == "cgroup2" && found.unified_root_.empty())
      found.unified_root_ = mount->mnt_dir;
    for (const char* controller : kControllers) {
      if (std::string_view(mount->mnt_type) == "cgroup" && hasmntopt(mount, controller) != nullptr)
        found.roots_.by_controller.insert({controller, {mount->mnt_dir, false}});
    }
  }
  for (const char* controller : kControllers) {
    if (!found.unified_root_.empty())
      found.roots_.by_controller.insert({controller, {found.unified_root_, true}});
  }
  if (geteuid() == 0) found.make_slices();
  const std::string cores =
      read_setting(found.slices_.file("cpuset", "cpuset.cpus.effective", "cpuset.cpus"));
  found.all_cores_ = model::parse_ranges(cores, 0).value_or(std::vector<int>{});
  if (found.all_cores_.empty()) found.all_cores_ = allowed_cores();
  const std::string swap =
      found.slices_.file("memory", "memory.swap.max", "memory.memsw.limit_in_bytes");
  found.limits_swap_ = access(swap.c_str(), W_OK) == 0;
  return found;
}

void Cgroups::make_slices() {
  if (!unified_root_.empty() && is_usable(unified_root_ / kSlice))
    unified_slice_ = unified_root_ / kSlice;
  for (const auto& [controller, root] : roots_.by_controller) {
    if (controller == kTime && tracks_processes()) {  // Version 2 counts time with no controller.
      slices_.by_controller[controller] = {unified_slice_, true};
    } else if (make_slice(controller, root)) {
      slices_.by_controller[controller] = {root.folder / kSlice, root.is_unified};
    }
  }
}

bool Cgroups::make_slice(const std::string& controller, const Groups::Group& root) {
  const os::Path slice = root.folder / kSlice;
  if (!is_usable(slice)) return false;
  const auto set = [this](const os::Path& file, const std::string& value) {
    if (!os::write_setting(file, value)) return false;
    slice_settings_.push_back({file, value});
    return true;
  };
  if (root.is_unified)
    return set(root.folder / "cgroup.subtree_control", "+" + controller) &&
           set(slice / "cgroup.subtree_control", "+" + controller);
  if (controller != "cpuset") return true;
  // A new cpuset has no CPUs or memory nodes, and no process can join it until they are set.
  memory_nodes_ = read_setting(root.folder / "cpuset.mems");
  return set(slice / "cpuset.mems", memory_nodes_) &&
         set(slice / "cpuset.cpus", read_setting(root.folder / "cpuset.cpus"));
}

Strings Cgroups::missing_controllers() const {
  Strings missing;
  for (const std::string_view controller : kControllers) {
    if (controller != kTime && !slices_.by_controller.contains(controller))
      missing.emplace_back(controller);
  }
  return missing;
}

// Each line is "NUMBER:CONTROLLERS:PATH", with no controllers for version 2.
Groups Cgroups::of_process(pid_t pid, std::string_view mark) const {
  Groups groups;
  for (const std::string& line : split(read_setting(fmt::format("/proc/{}/cgroup", pid)), "\n")) {
    const Strings parts = split(line, ":");
    if (parts.size() != 3 || !contains(parts[2], mark)) continue;
    for (const auto& [controller, root] : roots_.by_controller) {
      if (std::ranges::count(split(parts[1], ","), root.is_unified ? "" : controller) > 0)
        groups.by_controller[controller] = {root.folder.native() + parts[2], root.is_unified};
    }
  }
  return groups;
}

void Cgroups::plan(const std::string& name, const Limits& limits, shim::Launch& launch) const {
  const Groups groups = of_run(name);
  if (tracks_processes()) launch.cgroup = unified_slice_ / name;
  launch.older_cgroups = groups.older_folders();
  launch.slice_settings = slice_settings_;
  launch.memory_events = groups.file("memory", "memory.events", "memory.oom_control");
  const auto set = [&](std::string_view controller, std::string_view v2_file,
                       std::string_view v1_file, const auto& value) {
    if (std::string path = groups.file(controller, v2_file, v1_file); !path.empty())
      launch.limits.push_back({std::move(path), fmt::to_string(value)});
  };
  if (limits.memory > 0) set("memory", "memory.max", "memory.limit_in_bytes", limits.memory);
  if (limits.memory > 0 && limits_swap_)
    set("memory", "memory.swap.max", "memory.memsw.limit_in_bytes",
        groups.is_unified("memory") ? 0 : limits.memory);
  if (!limits_swap_) set("memory", "", "memory.swappiness", 0);
  if (limits.soft_memory > 0)
    set("memory", "memory.low", "memory.soft_limit_in_bytes", limits.soft_memory);
  set("cpu", "cpu.weight", "cpu.shares",
      groups.is_unified("cpu") ? weight_of(limits.cpu_shares) : limits.cpu_shares);
  if (limits.pids > 0) set("pids", "pids.max", "pids.max", limits.pids);
  set("cpuset", "", "cpuset.mems", memory_nodes_);
  set("cpuset", "cpuset.cpus", "cpuset.cpus",
      limits.cores.empty() ? list_of_cores(all_cores_) : limits.cores);
}

Status Cgroups::confine(const std::string& name, const std::string& cores) const {
  const std::string path = of_run(name).file("cpuset", "cpuset.cpus", "cpuset.cpus");
  return path.empty() || os::write_setting(path, cores) ? Status() : os::system_error(path);
}

// On cgroup v1, systemd moves tasks out of their CPU groups when the controllers of the agent's
// unit change. It leaves the memory group alone, so that still says which processes are the run's.
Status Cgroups::restore_cpu_share(const std::string& name, std::int64_t shares) const {
  const Groups groups = of_run(name);
  const auto members = [&](std::string_view controller) {
    return read_setting(groups.file(controller, "", "cgroup.procs"));
  };
  const std::string setting = groups.file("cpu", "", "cpu.shares");
  if (setting.empty() || members("memory").empty() || !members("cpu").empty()) return {};
  constexpr int kMostRounds = 10;  // Each round finds the processes forked during the previous one.
  for (const char* controller : {"cpu", kTime}) {
    const os::Path list = groups.file(controller, "", "cgroup.procs");
    if (!os::make_cgroup(list.parent_path())) return os::system_error(list.native());
    for (int round = 0; round < kMostRounds && !list.empty(); ++round) {
      const std::string wanted = members("memory");
      if (wanted == members(controller)) break;
      for (const std::string& pid : split(wanted, "\n")) os::write_setting(list, pid);
    }
  }
  if (!os::write_setting(setting, std::to_string(shares))) return os::system_error(setting);
  // no-leftovers: the run may have ended meanwhile, and its shim has then cleaned up too early.
  if (members("memory").empty()) std::ranges::for_each(groups.older_folders(), os::remove_cgroup);
  return {};
}

void Cgroups::kill(const std::string& name) const {
  if (tracks_processes()) os::kill_cgroup(unified_slice_ / name);
}

bool Cgroups::remove(const std::string& name) const {
  return (!tracks_processes() || os::remove_cgroup(unified_slice_ / name)) &&
         std::ranges::all_of(of_run(name).older_folders(), os::remove_cgroup);
}

}  // namespace drover::client
