#include "agent/drivers/drivers.h"

#include <algorithm>

#include "io/os/log.h"
#include "io/os/system.h"

namespace drover::client {

Drivers::Drivers(net::Loop& loop, const Settings& settings, Strings offered,
                 docker::EngineMonitor::Node node)
    : offered_(std::move(offered)),
      machine_{Cgroups::discover(), settings.shim_program,
               without_matching(os::environment(), settings.denied_variables)},
      raw_exec_(machine_, settings.plugins.raw_exec),
      exec_(machine_, settings.plugins.exec, settings.chroot_env, settings.data_dir),
      docker_(settings.plugins.docker, machine_.cgroups, settings.state_dir) {
  log::info("tasks' processes are tracked by {}",
            machine_.cgroups.tracks_processes() ? "cgroup" : "their shims alone, with no cgroup");
  if (const Strings missing = machine_.cgroups.missing_controllers(); !missing.empty())
    log::warn(
        "raw_exec and exec tasks have no limit on {}: the agent cannot use those cgroup "
        "controllers",
        join(missing, ", "));
  if (std::string ailment = Exec::ailment(); !ailment.empty() && named("exec") != nullptr)
    lasting_ailments_["exec"] = std::move(ailment);
  if (named("docker") != nullptr)
    monitor_.emplace(loop, docker_, settings.state_dir, std::move(node));
}

Driver* Drivers::named(std::string_view name) {
  if (std::ranges::count(offered_, name) == 0) return nullptr;
  if (name == "docker") return &docker_;
  return name == "exec" ? static_cast<Driver*>(&exec_) : &raw_exec_;
}

// Once it runs, an exec task is looked after as a raw_exec one is.
const Driver& Drivers::of(const LiveRun& run) const {
  if (run.record.container.get().empty()) return raw_exec_;
  return docker_;
}

StringMap Drivers::ailments() const {
  StringMap ailments = lasting_ailments_;
  if (monitor_ && !monitor_->ailment().empty()) ailments["docker"] = monitor_->ailment();
  return ailments;
}

StringMap Drivers::attributes() const {
  StringMap attributes = monitor_ ? monitor_->attributes() : StringMap{};
  for (const std::string& name : offered_) {
    if (name != "docker" && !lasting_ailments_.contains(name)) attributes["driver." + name] = "1";
  }
  return attributes;
}

void Drivers::sweep_soon() {
  if (monitor_) monitor_->sweep_soon();
}

}  // namespace drover::client
