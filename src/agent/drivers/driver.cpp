#include "agent/drivers/driver.h"

#include <fcntl.h>

#include <algorithm>
#include <set>

#include "formats/drivers/capabilities.h"

namespace drover::client {
namespace {

std::set<std::string> named(const Strings& written) {
  std::set<std::string> names;
  for (const std::string& each : written) names.insert(formats::capability_name(each));
  const Strings& all = formats::capability_names();
  return names.contains("all") ? std::set(all.begin(), all.end()) : names;
}

// The volume is created beside the tasks' folders, where no task can replace it with a link.
Result<model::HostVolume> empty_dir(const model::Volume& volume, const TaskFolder& folder) {
  const os::Path all = ".volumes";
  TRY(folder.root().make_directory(all, 0711));
  TRY(folder.root().make_directory(all / volume.name, 0777));
  return model::HostVolume{folder.alloc_dir() / all / volume.name};
}

Result<model::HostVolume> host_path(const model::Volume& volume, const model::Node& node,
                                    bool may_use_any_path) {
  if (const std::string forbidden = model::forbidden_volume(volume, node.host_volumes);
      !forbidden.empty())
    return invalid(
        "the hostPath {} reaches the host volume {}, which its submitter had no right to",
        quote(volume.source), quote(forbidden));
  const model::HostVolume* around = model::volume_around(volume.source, node.host_volumes);
  if (around == nullptr && !may_use_any_path)
    return invalid("the hostPath {} is in no host_volume of this node", quote(volume.source));
  if (around == nullptr) {
    std::error_code error;
    if (volume.may_create()) std::filesystem::create_directories(volume.source, error);
    if (std::filesystem::exists(volume.source, error)) return model::HostVolume{volume.source};
    return unavailable("the hostPath {} does not exist", quote(volume.source));
  }
  const os::Path inside = os::Path(volume.source).lexically_relative(around->path);
  if (inside == ".") return *around;
  const os::Directory top = TRY(os::Directory::open(around->path));  // No link leads out of it.
  if (volume.may_create() && !top.open_file(inside, O_PATH)) TRY(top.make_directories(inside, {}));
  const Result<os::Fd> found = top.open_file(inside, O_PATH);
  if (!found && found.error().code == Error::Code::kForbidden)
    return invalid("the hostPath {} leads out of its host volume", quote(volume.source));
  if (!found) return tl::unexpected(found.error());
  return model::HostVolume{TRY(os::real_path(found->get())), around->read_only};
}

bool is_of_type(const std::string& path, const std::string& type) {
  using enum std::filesystem::file_type;
  static const std::map<std::string, std::filesystem::file_type> kTypes{
      {"Directory", directory}, {"DirectoryOrCreate", directory}, {"File", regular},
      {"Socket", socket},       {"CharDevice", character},        {"BlockDevice", block}};
  std::error_code ignored;
  return !kTypes.contains(type) || std::filesystem::status(path, ignored).type() == kTypes.at(type);
}

// Pins a host path, because other tasks may write to the host volume that contains it.
Result<std::string> pinned_source(const Start& start, const model::Volume& volume,
                                  const std::string& path) {
  const model::HostVolume* around =
      volume.type == model::kHostPath
          ? model::volume_around(volume.source, start.order.node->host_volumes)
          : nullptr;
  const os::Path inside =
      around == nullptr ? "." : os::Path(volume.source).lexically_relative(around->path);
  if (inside == ".") return path;
  if (!start.pins.is_possible())
    return invalid(
        "the hostPath {} is below the top of its host volume, which only an agent that may mount "
        "can offer safely",
        quote(volume.source));
  return TRY(start.pins.pin(TRY(TRY(os::Directory::open(around->path)).open_file(inside, O_PATH))))
      .native();
}

Result<model::HostVolume> source_of(const model::Volume& volume, const Start& start,
                                    bool may_use_any_path) {
  const model::Node& node = *start.order.node;
  if (volume.type == model::kEmptyDir) return empty_dir(volume, start.folder);
  if (volume.type == model::kHostPath) {
    model::HostVolume found = TRY(host_path(volume, node, may_use_any_path));
    if (is_of_type(found.path, volume.path_type)) return found;
    return invalid("the hostPath {} is not of the type {}", quote(volume.source), volume.path_type);
  }
  if (const model::HostVolume* offered = lookup(node.host_volumes, volume.source)) return *offered;
  return invalid("this node has no host volume {}", quote(volume.source));
}

}  // namespace

Result<std::int64_t> pids_limit_of(std::int64_t asked, std::int64_t ceiling) {
  if (ceiling > 0 && asked > ceiling)
    return invalid("pids_limit cannot be greater than the plugin's pids_limit of {}", ceiling);
  return asked > 0 ? asked : ceiling;
}

Result<Strings> capabilities_of(const Strings& added, const Strings& dropped, const Strings& usual,
                                const Strings& allowed) {
  const std::set<std::string> consent = named(allowed);
  const std::set<std::string> unwanted = named(dropped);
  std::set<std::string> kept = named(added);
  Strings refused;
  std::ranges::set_difference(kept, consent, std::back_inserter(refused));
  if (!refused.empty())
    return invalid("the plugin's allow_caps does not allow these capabilities: {}",
                   join(refused, ", "));
  for (const std::string& name : usual) {
    if (consent.contains(name) && !unwanted.contains(name)) kept.insert(name);
  }
  return Strings(kept.begin(), kept.end());
}

Result<std::vector<HostMount>> volume_mounts_of(const Start& start, bool may_use_any_path) {
  std::vector<HostMount> mounts;
  for (const model::VolumeMount& mount : start.task.volume_mounts) {
    const model::Volume& volume = start.group.volumes.at(mount.volume);
    const model::HostVolume offered = TRY(source_of(volume, start, may_use_any_path));
    const os::Path target = "/" + start.environment.interpolate(mount.destination);
    mounts.push_back({offered.path,
                      "/" + std::string(trim(target.lexically_normal().native(), "/")),
                      offered.read_only || volume.is_for_reading() || mount.read_only, &mount});
    mounts.back().pinned = TRY(pinned_source(start, volume, offered.path));
    if (mounts.back().target == "/") return invalid("a volume cannot be mounted at the root");
  }
  // A nested mount must come after the mount that contains it.
  std::ranges::sort(mounts, {}, &HostMount::target);
  return mounts;
}

}  // namespace drover::client
