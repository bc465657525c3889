#include "agent/drivers/drivers.h"

#include "agent/drivers/docker/docker.h"
#include "agent/drivers/exec.h"
#include "agent/drivers/raw_exec.h"
#include "base/check.h"
#include "formats/drivers/registry.h"
#include "io/os/log.h"
#include "io/os/system.h"

namespace drover::client {
namespace {

// Every driver that formats/drivers/registry.cpp marks as built needs a case here.
std::unique_ptr<Driver> make_driver(std::string_view name, const ProcessDriver::Machine& machine,
                                    const Drivers::Settings& settings) {
  const formats::Plugins& plugins = settings.plugins;
  if (name == "docker")
    return std::make_unique<docker::Docker>(plugins.docker, machine.cgroups, settings.state_dir);
  if (name == "exec")
    return std::make_unique<Exec>(machine, plugins.exec, settings.chroot_env, settings.own_folders);
  if (name == "raw_exec") return std::make_unique<RawExec>(machine, plugins.raw_exec);
  UNREACHABLE();
}

}  // namespace

Drivers::Drivers(net::Loop& loop, const Settings& settings, const Strings& offered,
                 const DriverHost& host)
    : machine_{Cgroups::discover(), settings.shim_program,
               without_matching(os::environment(), settings.denied_variables)} {
  log::info("tasks' processes are tracked by {}",
            machine_.cgroups.tracks_processes() ? "cgroup" : "their shims alone, with no cgroup");
  if (const Strings missing = machine_.cgroups.missing_controllers(); !missing.empty())
    log::warn(
        "raw_exec and exec tasks have no limit on {}: the agent cannot use those cgroup "
        "controllers",
        join(missing, ", "));
  for (const formats::DriverTraits& traits : formats::all_drivers()) {
    if (!traits.is_built) continue;
    Driver& driver = *all_.emplace_back(make_driver(traits.name, machine_, settings));
    if (std::ranges::count(offered, traits.name) == 0) continue;
    driver.offer(loop, host);
    offered_.emplace(traits.name, &driver);
  }
}

Driver* Drivers::named(std::string_view name) {
  Driver* const* driver = lookup(offered_, name);
  return driver == nullptr ? nullptr : *driver;
}

// A run may have outlived its record in the store, so only the shim's record can say which driver
// it has.
const Driver& Drivers::of(const LiveRun& run) const {
  const auto found =
      std::ranges::find_if(all_, [&](const auto& driver) { return driver->can_tend(run); });
  CHECK(found != all_.end());
  return **found;
}

StringMap Drivers::ailments() const {
  StringMap ailments;
  for (const auto& [name, driver] : offered_) {
    if (std::string unhealthy_because = driver->unhealthy_because(); !unhealthy_because.empty())
      ailments[name] = std::move(unhealthy_because);
  }
  return ailments;
}

StringMap Drivers::attributes() const {
  StringMap attributes;
  for (const auto& [name, driver] : offered_) attributes.merge(driver->attributes());
  return attributes;
}

void Drivers::sweep_soon() {
  for (const auto& [name, driver] : offered_) driver->sweep_soon();
}

}  // namespace drover::client
