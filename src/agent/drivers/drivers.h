#pragma once

#include "agent/drivers/docker/monitor.h"
#include "agent/drivers/exec.h"
#include "agent/drivers/raw_exec.h"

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

  Drivers(net::Loop& loop, const Settings& settings, Strings offered,
          docker::EngineMonitor::Node node);

  [[nodiscard]] Driver* named(std::string_view name);
  [[nodiscard]] const Driver& of(const LiveRun& run) const;
  [[nodiscard]] const std::vector<int>& all_cores() const { return machine_.cgroups.all_cores(); }

  [[nodiscard]] const Cgroups& cgroups() const { return machine_.cgroups; }

  [[nodiscard]] StringMap ailments() const;
  [[nodiscard]] StringMap attributes() const;
  // For after a run that may have left a container.
  void sweep_soon();

 private:
  Strings offered_;
  ProcessDriver::Machine machine_;
  RawExec raw_exec_;
  Exec exec_;
  docker::Docker docker_;
  StringMap lasting_ailments_;
  std::optional<docker::EngineMonitor> monitor_;
};

}  // namespace drover::client
