#include "client/drivers/driver.h"

#include <algorithm>
#include <set>

#include "formats/driver_config.h"

namespace drover::client {
namespace {

std::set<std::string> named(const Strings& written) {
  std::set<std::string> names;
  for (const std::string& each : written) names.insert(formats::capability_name(each));
  const Strings& all = formats::capability_names();
  return names.contains("all") ? std::set(all.begin(), all.end()) : names;
}

}  // namespace

Result<std::int64_t> pids_limit_of(const Json& config, std::int64_t ceiling) {
  const std::int64_t asked = integer_at(config, "pids_limit");
  if (ceiling > 0 && asked > ceiling)
    return invalid("pids_limit cannot be greater than the plugin's pids_limit of {}", ceiling);
  return asked > 0 ? asked : ceiling;
}

Result<Strings> capabilities_of(const Json& config, const Strings& usual, const Strings& allowed) {
  const std::set<std::string> consent = named(allowed);
  const std::set<std::string> dropped = named(formats::texts_at(config, "cap_drop"));
  std::set<std::string> kept = named(formats::texts_at(config, "cap_add"));
  Strings refused;
  std::ranges::set_difference(kept, consent, std::back_inserter(refused));
  if (!refused.empty())
    return invalid("the plugin's allow_caps does not allow these capabilities: {}",
                   join(refused, ", "));
  for (const std::string& name : usual) {
    if (consent.contains(name) && !dropped.contains(name)) kept.insert(name);
  }
  return Strings(kept.begin(), kept.end());
}

Result<std::vector<HostMount>> volume_mounts_of(const Start& start) {
  std::vector<HostMount> mounts;
  for (const model::VolumeMount& mount : start.task.volume_mounts) {
    const model::Volume& volume = start.group.volumes.at(mount.volume);
    const model::HostVolume* offered = lookup(start.order.node->host_volumes, volume.source);
    if (offered == nullptr) return invalid("this node has no host volume {}", quote(volume.source));
    const os::Path target = "/" + start.environment.interpolate(mount.destination);
    mounts.push_back({offered->path,
                      "/" + std::string(trim(target.lexically_normal().native(), "/")),
                      offered->read_only || volume.is_for_reading() || mount.read_only, &mount});
    if (mounts.back().target == "/") return invalid("a volume cannot be mounted at the root");
  }
  // One inside another must come after it.
  std::ranges::sort(mounts, {}, &HostMount::target);
  return mounts;
}

}  // namespace drover::client
