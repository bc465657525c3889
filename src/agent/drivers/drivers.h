#pragma once
#include "agent/drivers/processes.h"
#include "formats/plugin_config.h"

namespace drover::client {

// A node's drivers. A driver that is not offered for new tasks still serves its existing runs.
class Drivers {
 public:
  struct Settings {
    formats::Plugins plugins;
    StringMap chroot_env;
    // Patterns for the agent's environment variables that tasks must not inherit.
    Strings denied_variables;
    os::Path shim_program;
    std::vector<os::Path> own_folders;  // No task may see these. The first is `data_dir`.
    os::Path state_dir;
  };

  Drivers(net::Loop& loop, const Settings& settings, const Strings& offered,
          const DriverHost& host);

  // Null unless the node offers that driver.
  [[nodiscard]] Driver* named(std::string_view name);
  [[nodiscard]] const Driver& of(const LiveRun& run) const;
  [[nodiscard]] const std::vector<int>& all_cores() const { return machine_.cgroups.all_cores(); }

  [[nodiscard]] const Cgroups& cgroups() const { return machine_.cgroups; }

  [[nodiscard]] StringMap ailments() const;
  [[nodiscard]] StringMap attributes() const;
  // Call this after a run that may have left something to clean up.
  void sweep_soon();

 private:
  ProcessDriver::Machine machine_;
  std::vector<std::unique_ptr<Driver>> all_;
  std::map<std::string, Driver*, std::less<>> offered_;
};

}  // namespace drover::client
