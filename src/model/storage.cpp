#include "model/storage.h"

#include <fmt/core.h>

#include <algorithm>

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

Strings volumes_reached_by(const std::string& path, const HostVolumes& volumes) {
  const HostVolume* around = volume_around(path, volumes);
  const std::string top = path == "/" ? path : path + "/";
  Strings names;
  for (const auto& [name, volume] : volumes) {
    if (&volume == around || (volume.path + "/").starts_with(top)) names.push_back(name);
  }
  return names;
}

std::string forbidden_volume(const Volume& host_path, const HostVolumes& volumes) {
  if (!host_path.permitted_volumes) return "";
  for (const std::string& name : volumes_reached_by(host_path.source, volumes)) {
    if (!std::ranges::binary_search(*host_path.permitted_volumes, name)) return name;
  }
  return "";
}

}  // namespace drover::model
