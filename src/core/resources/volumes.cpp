// Host volumes. Any number of allocations may share one, so they decide only feasibility.
#include "core/resources/resource.h"

namespace drover::resources {
namespace {

// A pod's host path needs the operator's consent: a host volume that contains it, or a driver that
// may mount any path.
std::string missing_volume(const std::string& name, const model::Group& group,
                           const FeasibilityClass& node) {
  const model::Volume& volume = group.volumes.at(name);
  if (volume.type == model::kEmptyDir) return "";
  const bool is_path = volume.type == model::kHostPath;
  if (const std::string forbidden = model::forbidden_volume(volume, node.host_volumes);
      !forbidden.empty())
    return fmt::format(
        "the hostPath {} reaches the host volume {}, which its submitter had no right to",
        quote(volume.source), quote(forbidden));
  const model::HostVolume* offered = is_path
                                         ? model::volume_around(volume.source, node.host_volumes)
                                         : lookup(node.host_volumes, volume.source);
  if (offered == nullptr && is_path) {
    return std::ranges::count(node.drivers_with_any_path, group.tasks[0].driver) > 0
               ? ""
               : fmt::format("no host_volume has the hostPath {} in it", quote(volume.source));
  }
  if (offered != nullptr && (!offered->read_only || !model::is_written_to(name, group))) return "";
  return fmt::format("missing compatible host volumes: {}{}", quote(volume.source),
                     offered == nullptr ? "" : " is read-only");
}

class Volumes final : public Resource {
 public:
  [[nodiscard]] std::string missing(const model::Group& group,
                                    const FeasibilityClass& node) const override {
    for (const auto& [name, volume] : group.volumes) {
      if (std::string lack = missing_volume(name, group, node); !lack.empty()) return lack;
    }
    return "";
  }
};

}  // namespace

const Resource& volumes() {
  static const Volumes kVolumes;
  return kVolumes;
}

}  // namespace drover::resources
