#pragma once

#include "base/text.h"
#include "client/usage.h"
#include "shim/contract.h"

namespace drover::client {

// What one task may use, under any driver. 0 is no limit.
struct Limits {
  std::int64_t memory = 0;
  std::int64_t soft_memory = 0;
  std::int64_t cpu_shares = 0;
  std::int64_t pids = 0;
  std::string cores{};  // As in "0,1". Empty for all.
};

// Where this machine keeps each controller: in the cgroup v2 tree, or in a v1 tree of its own. A
// run has a group, of the same name, under drover.slice in each. Safe to use from any thread.
class Cgroups {
 public:
  // Finds none without root.
  static Cgroups discover();

  [[nodiscard]] bool tracks_processes() const { return !unified_.empty(); }
  [[nodiscard]] Strings missing_controllers() const;
  [[nodiscard]] const std::vector<int>& all_cores() const { return all_cores_; }

  // Says what the shim is to make, set and join.
  void plan(const std::string& name, const Limits& limits, shim::Launch& launch) const;
  [[nodiscard]] Status confine(const std::string& name, const std::string& cores) const;
  // Empty if the run has no groups that count.
  [[nodiscard]] std::optional<Counters> measure(const std::string& name) const;
  void kill(const std::string& name) const;
  [[nodiscard]] bool remove(const std::string& name) const;

 private:
  void add_unified(const os::Path& mount);
  void add_older(const os::Path& mount, const Strings& options);
  [[nodiscard]] bool is_unified(std::string_view controller) const;
  // Empty if no tree has the controller.
  [[nodiscard]] std::string file(std::string_view controller, const std::string& name,
                                 std::string_view v2_file, std::string_view v1_file) const;
  [[nodiscard]] Strings older_groups(const std::string& name) const;

  os::Path unified_;
  std::map<std::string, os::Path, std::less<>> slices_;  // By controller.
  std::vector<int> all_cores_;
  std::string memory_nodes_;
  bool limits_swap_ = false;
};

std::string list_of_cores(const std::vector<int>& cores);

}  // namespace drover::client
