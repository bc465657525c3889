#include "client/cgroups.h"

#include <mntent.h>
#include <sched.h>

#include <algorithm>

#include "model/node.h"
#include "os/cgroup.h"

namespace drover::client {
namespace {

constexpr const char* kSlice = "drover.slice";
constexpr std::array<std::string_view, 4> kControllers{"cpu", "cpuset", "memory", "pids"};

std::string read_setting(const os::Path& file) {
  return std::string(trim(os::read_file(file).value_or("")));
}

bool make_slice(const os::Path& slice) {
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

// As runc converts them, so that processes and containers compare.
std::int64_t weight_of(std::int64_t shares) { return 1 + ((shares - 2) * 9999 / 262142); }

}  // namespace

std::string list_of_cores(const std::vector<int>& cores) {
  return fmt::format("{}", fmt::join(cores, ","));
}

Cgroups Cgroups::discover() {
  Cgroups found;
  const std::unique_ptr<FILE, int (*)(FILE*)> mounts(setmntent("/proc/self/mounts", "re"),
                                                     endmntent);
  std::vector<std::pair<os::Path, Strings>> older;
  while (const mntent* mount = mounts && geteuid() == 0 ? getmntent(mounts.get()) : nullptr) {
    const std::string_view type = mount->mnt_type;
    if (type == "cgroup2" && found.unified_.empty()) found.add_unified(mount->mnt_dir);
    if (type == "cgroup") older.emplace_back(mount->mnt_dir, split(mount->mnt_opts, ","));
  }
  // Version 2 counts time with no controller.
  if (found.tracks_processes()) found.slices_["cpuacct"] = found.unified_;
  for (const auto& [mount, options] : older) found.add_older(mount, options);
  const std::string cores =
      read_setting(found.file("cpuset", ".", "cpuset.cpus.effective", "cpuset.cpus"));
  found.all_cores_ = model::parse_ranges(cores, 0).value_or(std::vector<int>{});
  if (found.all_cores_.empty()) found.all_cores_ = allowed_cores();
  found.limits_swap_ =
      access(found.file("memory", ".", "memory.swap.max", "memory.memsw.limit_in_bytes").c_str(),
             W_OK) == 0;
  return found;
}

void Cgroups::add_unified(const os::Path& mount) {
  if (!make_slice(mount / kSlice)) return;
  unified_ = mount / kSlice;
  for (const std::string_view controller : kControllers) {
    const std::string word = fmt::format("+{}", controller);
    if (os::write_setting(mount / "cgroup.subtree_control", word) &&
        os::write_setting(unified_ / "cgroup.subtree_control", word))
      slices_.emplace(controller, unified_);
  }
}

void Cgroups::add_older(const os::Path& mount, const Strings& options) {
  const os::Path slice = mount / kSlice;
  for (const std::string& controller : options) {
    const bool is_wanted =
        std::ranges::count(kControllers, controller) > 0 || controller == "cpuacct";
    if (!is_wanted || slices_.contains(controller) || !make_slice(slice)) continue;
    if (controller == "cpuset") {  // A new one is empty, and can hold nothing.
      memory_nodes_ = read_setting(mount / "cpuset.mems");
      if (!os::write_setting(slice / "cpuset.mems", memory_nodes_) ||
          !os::write_setting(slice / "cpuset.cpus", read_setting(mount / "cpuset.cpus")))
        continue;
    }
    slices_[controller] = slice;
  }
}

Strings Cgroups::missing_controllers() const {
  Strings missing;
  for (const std::string_view controller : kControllers) {
    if (!slices_.contains(controller)) missing.emplace_back(controller);
  }
  return missing;
}

bool Cgroups::is_unified(std::string_view controller) const {
  const os::Path* slice = lookup(slices_, controller);
  return slice != nullptr && *slice == unified_;
}

std::string Cgroups::file(std::string_view controller, const std::string& name,
                          std::string_view v2_file, std::string_view v1_file) const {
  const os::Path* slice = lookup(slices_, controller);
  const std::string_view chosen = is_unified(controller) ? v2_file : v1_file;
  return slice == nullptr || chosen.empty() ? "" : (*slice / name / chosen).native();
}

Strings Cgroups::older_groups(const std::string& name) const {
  Strings groups;
  for (const auto& [controller, slice] : slices_) {
    if (slice != unified_ && std::ranges::count(groups, (slice / name).native()) == 0)
      groups.push_back(slice / name);
  }
  return groups;
}

void Cgroups::plan(const std::string& name, const Limits& limits, shim::Launch& launch) const {
  if (tracks_processes()) launch.cgroup = unified_ / name;
  launch.older_cgroups = older_groups(name);
  launch.memory_events = file("memory", name, "memory.events", "memory.oom_control");
  const auto set = [&](std::string_view controller, std::string_view v2_file,
                       std::string_view v1_file, const auto& value) {
    if (std::string path = file(controller, name, v2_file, v1_file); !path.empty())
      launch.limits.push_back({std::move(path), fmt::to_string(value)});
  };
  if (limits.memory > 0) set("memory", "memory.max", "memory.limit_in_bytes", limits.memory);
  if (limits.memory > 0 && limits_swap_)
    set("memory", "memory.swap.max", "memory.memsw.limit_in_bytes",
        is_unified("memory") ? 0 : limits.memory);
  if (!limits_swap_) set("memory", "", "memory.swappiness", 0);
  if (limits.soft_memory > 0)
    set("memory", "memory.low", "memory.soft_limit_in_bytes", limits.soft_memory);
  set("cpu", "cpu.weight", "cpu.shares",
      is_unified("cpu") ? weight_of(limits.cpu_shares) : limits.cpu_shares);
  if (limits.pids > 0) set("pids", "pids.max", "pids.max", limits.pids);
  set("cpuset", "", "cpuset.mems", memory_nodes_);
  set("cpuset", "cpuset.cpus", "cpuset.cpus",
      limits.cores.empty() ? list_of_cores(all_cores_) : limits.cores);
}

Status Cgroups::confine(const std::string& name, const std::string& cores) const {
  const std::string path = file("cpuset", name, "cpuset.cpus", "cpuset.cpus");
  return path.empty() || os::write_setting(path, cores) ? Status() : os::system_error(path);
}

std::optional<Counters> Cgroups::measure(const std::string& name) const {
  const std::string usage = file("memory", name, "memory.current", "memory.usage_in_bytes");
  if (access(usage.c_str(), R_OK) != 0 || !slices_.contains("cpuacct")) return std::nullopt;
  const auto memory = [&](std::string_view v2_key, std::string_view v1_key) {
    return os::read_counter(file("memory", name, "memory.stat", "memory.stat"),
                            is_unified("memory") ? v2_key : v1_key);
  };
  const auto time = [&](std::string_view v2_key, std::string_view v1_file) -> Duration {
    const std::string path = file("cpuacct", name, "cpu.stat", v1_file);
    if (is_unified("cpuacct")) return std::chrono::microseconds(os::read_counter(path, v2_key));
    return Duration(os::read_counter(path));
  };
  const std::string throttling = file("cpu", name, "cpu.stat", "cpu.stat");
  return Counters{
      .user_time = time("user_usec", "cpuacct.usage_user"),
      .system_time = time("system_usec", "cpuacct.usage_sys"),
      .throttled_periods = os::read_counter(throttling, "nr_throttled"),
      .throttled_time = std::chrono::microseconds(os::read_counter(throttling, "throttled_usec")) +
                        Duration(os::read_counter(throttling, "throttled_time")),
      .rss = memory("anon", "total_rss"),
      .cache = memory("file", "total_cache"),
      .swap = memory("-", "total_swap") +
              os::read_counter(file("memory", name, "memory.swap.current", "")),
      .memory = os::read_counter(usage),
      .processes = os::read_counter(file("pids", name, "pids.current", "pids.current"))};
}

void Cgroups::kill(const std::string& name) const {
  if (tracks_processes()) os::kill_cgroup(unified_ / name);
}

bool Cgroups::remove(const std::string& name) const {
  return (!tracks_processes() || os::remove_cgroup(unified_ / name)) &&
         std::ranges::all_of(older_groups(name), os::remove_cgroup);
}

}  // namespace drover::client
