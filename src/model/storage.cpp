#include "model/storage.h"

#include <fmt/core.h>

namespace drover::model {

const HostVolume* volume_around(const std::string& path, const HostVolumes& volumes) {
  const HostVolume* found = nullptr;
  for (const auto& [name, volume] : volumes) {
    const std::string_view top = trim(volume.path, "/");
    if ((top.empty() || (path + "/").starts_with(fmt::format("/{}/", top))) &&
        (found == nullptr || volume.path.size() > found->path.size()))
      found = &volume;
  }
  return found;
}

}  // namespace drover::model
