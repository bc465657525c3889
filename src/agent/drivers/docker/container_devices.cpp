// The devices that a container is given.
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <filesystem>

#include "agent/drivers/docker/container_spec.h"

namespace drover::client::docker {

namespace {

// A device path can be trusted only if no task can put another device there.
bool is_within_reach_of_tasks(const os::Path& path, const Start& start) {
  const model::HostVolume* volume = model::volume_around(path, start.order.node->host_volumes);
  const bool is_in_dev = path.native().starts_with("/dev/");
  return !is_in_dev &&
         ((volume != nullptr && !volume->read_only) ||
          path.native().starts_with(start.folder.alloc_dir().parent_path().native() + "/"));
}

class Devices {
 public:
  Devices(const Start& start, const formats::DockerPlugin& plugin)
      : start_(start), plugin_(plugin) {}

  // The engine would expand a folder only when the container starts, when it may hold more devices.
  // So each device is listed by name.
  Status add(const formats::DockerDevice& block) {
    const os::Path written = block.host_path;
    const os::Path inner = block.container_path.empty() ? written : os::Path(block.container_path);
    const std::string& permissions = block.cgroup_permissions;
    if (has_consent(written)) {
      give(written, inner, permissions);
      return {};
    }
    std::error_code error;
    const os::Path real = std::filesystem::canonical(written, error);
    if (error) return unavailable("the device {}: {}", quote(written.native()), error.message());
    if (!std::filesystem::is_directory(real, error))
      return add_one(written, real, inner, permissions);
    for (std::filesystem::recursive_directory_iterator each(real, error), end;
         !error && each != end; each.increment(error)) {
      std::error_code ignored;
      if (each->is_symlink(ignored) ||
          !(each->is_block_file(ignored) || each->is_character_file(ignored)))
        continue;
      TRY(add_one(written, each->path(), inner / each->path().lexically_relative(real),
                  permissions));
    }
    if (error)
      return unavailable("the devices in {}: {}", quote(written.native()), error.message());
    return {};
  }

  JsonArray take() { return std::move(devices_); }

 private:
  [[nodiscard]] bool has_consent(const os::Path& path) const {
    return plugin_.allow_privileged || std::ranges::count(plugin_.allow_devices, path.native()) > 0;
  }

  Status add_one(const os::Path& written, const os::Path& real, const os::Path& inner,
                 const std::string& permissions) {
    struct stat facts{};
    if (lstat(real.c_str(), &facts) != 0) return os::system_error(real.native());
    const bool is_grave =
        S_ISBLK(facts.st_mode) ||
        opens_disk_or_memory(major(facts.st_rdev), minor(facts.st_rdev), real.filename().native());
    if (!has_consent(real) && (is_grave || is_within_reach_of_tasks(real, start_)))
      return invalid(
          R"(the device {} {}, which needs allow_devices or allow_privileged in plugin "docker")",
          quote(written.native()),
          is_grave ? "gives access to a disk or to memory" : "lies where a task could replace it");
    give(real, inner, permissions);
    return {};
  }

  void give(const os::Path& outer, const os::Path& inner, const std::string& permissions) {
    devices_.push_back(JsonObject{{"PathOnHost", outer.native()},
                                  {"PathInContainer", inner.native()},
                                  {"CgroupPermissions", permissions}});
  }

  const Start& start_;
  const formats::DockerPlugin& plugin_;
  JsonArray devices_;
};

}  // namespace

// The numbers are from the kernel's list of devices. Those of NVMe controllers are not fixed.
bool opens_disk_or_memory(unsigned major_number, unsigned minor_number, std::string_view name) {
  constexpr unsigned kMemory = 1;
  constexpr unsigned kScsiGeneric = 21;
  constexpr unsigned kRawDisk = 162;
  if (major_number == kMemory)
    return minor_number == 1 || minor_number == 2 || minor_number == 4;  // mem, kmem, port.
  return major_number == kScsiGeneric || major_number == kRawDisk || name.starts_with("nvme") ||
         name.starts_with("ng");
}

Status add_devices(const Start& start, const formats::DockerConfig& config,
                   const formats::DockerPlugin& plugin, JsonObject& host) {
  Devices devices(start, plugin);
  for (const formats::DockerDevice& block : config.devices) TRY(devices.add(block));
  host["Devices"] = devices.take();
  return {};
}

}  // namespace drover::client::docker
