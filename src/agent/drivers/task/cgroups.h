#pragma once

#include "agent/contracts/shim.h"
#include "agent/drivers/task/usage.h"
#include "base/text.h"
#include "model/job.h"
#include "model/node.h"

namespace drover::client {

// What one task may use, under any driver. 0 is no limit.
struct Limits {
  std::int64_t memory = 0;
  std::int64_t soft_memory = 0;
  std::int64_t cpu_shares = 0;
  std::int64_t pids = 0;
  std::string cores{};  // As in "0,1". Empty for all.
};

std::int64_t cpu_shares_of(const model::Task& task, const model::Node& node);

// One group for each controller: in the cgroup v2 tree, or in a v1 tree of the controller's own.
struct Groups {
  struct Group {
    os::Path folder;
    bool is_unified = false;
  };
  std::map<std::string, Group, std::less<>> by_controller;

  [[nodiscard]] Groups below(const std::string& name) const;
  [[nodiscard]] bool is_unified(std::string_view controller) const;
  // Empty if there is no such controller, or its version has no such file.
  [[nodiscard]] std::string file(std::string_view controller, std::string_view v2_file,
                                 std::string_view v1_file) const;
  [[nodiscard]] Strings older_folders() const;
  // Empty unless time and memory are both counted.
  [[nodiscard]] std::optional<Counters> measure() const;
};

// This machine's cgroups. A run has groups of its name under drover.slice, which takes root. Safe
// to use from any thread.
class Cgroups {
 public:
  static Cgroups discover();

  [[nodiscard]] bool tracks_processes() const { return !unified_slice_.empty(); }
  [[nodiscard]] Strings missing_controllers() const;
  [[nodiscard]] bool has_cpu_weights() const { return roots_.is_unified("cpu"); }
  [[nodiscard]] const std::vector<int>& all_cores() const { return all_cores_; }

  [[nodiscard]] Groups of_run(const std::string& name) const { return slices_.below(name); }
  // Those of the process's groups that have `mark` in their path.
  [[nodiscard]] Groups of_process(pid_t pid, std::string_view mark) const;

  // Adds to `launch` the cgroups that the shim must create, configure and join.
  void plan(const std::string& name, const Limits& limits, shim::Launch& launch) const;
  [[nodiscard]] Status confine(const std::string& name, const std::string& cores) const;
  // Puts a run back into its CPU groups, if all its processes have been moved out.
  [[nodiscard]] Status restore_cpu_share(const std::string& name, std::int64_t shares) const;
  void kill(const std::string& name) const;
  [[nodiscard]] bool remove(const std::string& name) const;

 private:
  void make_slices();
  bool make_slice(const std::string& controller, const Groups::Group& root);

  os::Path unified_root_;
  os::Path unified_slice_;
  Groups roots_;
  Groups slices_;
  std::vector<shim::Limit> slice_settings_;
  std::vector<int> all_cores_;
  std::string memory_nodes_;
  bool limits_swap_ = false;
};

std::string list_of_cores(const std::vector<int>& cores);

}  // namespace drover::client
