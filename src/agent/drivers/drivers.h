#pragma once
#include "agent/drivers/processes.h"
#include "formats/plugin_config.h"

namespace drover::client {

// A node's drivers. One that is not offered still serves the runs that it has.
class Drivers {
 public:
  struct Settings {
    formats::Plugins plugins;
    StringMap chroot_env;
    Strings denied_variables;  // Patterns for those of the agent's that tasks must not inherit.
    os::Path shim_program;
    os::Path data_dir;
    os::Path state_dir;
  };

  Drivers(net::Loop& loop, const Settings& settings, const Strings& offered,
          const DriverHost& host);

  // Null unless it is offered.
  [[nodiscard]] Driver* named(std::string_view name);
  [[nodiscard]] const Driver& of(const LiveRun& run) const;
  [[nodiscard]] const std::vector<int>& all_cores() const { return machine_.cgroups.all_cores(); }

  [[nodiscard]] const Cgroups& cgroups() const { return machine_.cgroups; }

  [[nodiscard]] StringMap ailments() const;
  [[nodiscard]] StringMap attributes() const;
  // For after a run that may have left something behind.
  void sweep_soon();

 private:
  ProcessDriver::Machine machine_;
  std::vector<std::unique_ptr<Driver>> all_;
  std::map<std::string, Driver*, std::less<>> offered_;
};

}  // namespace drover::client
