// The files that a container is given.

#include <fcntl.h>

#include "agent/drivers/docker/container_spec.h"
#include "model/sets/group_rules.h"

namespace drover::client::docker {
namespace {

class Mounts {
 public:
  Mounts(const Start& start, const formats::DockerPlugin::Volumes& plugin)
      : start_(start), folder_(start.folder), plugin_(plugin) {}

  Status add_own() {
    for (const auto& [source, target] :
         {std::pair("../alloc", "/alloc"), {"local", "/local"}, {"secrets", "/secrets"}})
      bind(TRY(host_path(source, false, true)), target, false, "", plugin_.selinuxlabel);
    return {};
  }

  void add_name_file(const NameFile& file) {
    bind(file.source, file.target, file.target != "/etc/hosts" && start_.group.network().dns, "",
         "");
  }

  void add_host_volume(const HostMount& volume) {
    static const StringMap kPropagations{
        {"private", ""}, {"host-to-task", "rslave"}, {"bidirectional", "rshared"}};
    bind(volume.pinned, volume.target, volume.read_only,
         kPropagations.at(volume.block->propagation_mode), volume.block->se_linux_label);
  }

  // "SOURCE:TARGET" or "SOURCE:TARGET:MODE".
  Status add_volume(const std::string& text, bool has_driver) {
    Strings parts = split(text, ":");
    if (parts.size() < 2 || parts.size() > 3 || parts[0].empty())
      return invalid(R"(the volume {} must be "SOURCE:TARGET", with ":MODE" or without)",
                     quote(text));
    if (has_driver && !contains(parts[0], "/")) {
      TRY(require_consent("the named volume", parts[0]));
    } else {
      parts[0] = TRY(host_path(parts[0], true));
    }
    if (!plugin_.selinuxlabel.empty()) {
      parts.resize(3);
      parts[2] += (parts[2].empty() ? "" : ",") + plugin_.selinuxlabel;
    }
    binds_.emplace_back(join(parts, ":"));
    return {};
  }

  Status add_mount(const formats::DockerMount& block) {
    const std::string& type = block.type;
    JsonObject mount{{"Type", type},
                     {"Source", block.source},
                     {"Target", block.target},
                     {"ReadOnly", block.readonly}};
    if (type == "bind") {
      mount["Source"] = TRY(host_path(block.source, false));
      mount["BindOptions"].emplace_object()["Propagation"] = block.bind_options.propagation;
    } else if (type == "tmpfs" && model::rules_of(start_.group).has_pod_volumes) {
      // A pod may run programs from its tmpfs, and only the older `Tmpfs` setting can allow that on
      // every engine.
      const os::Path target = os::Path("/" + block.target).lexically_normal();
      tmpfs_["/" + std::string(trim(target.native(), "/"))] =
          fmt::format("{},exec,mode=1777{}", block.readonly ? "ro" : "rw",
                      size_option(block.tmpfs_options.size));
      return {};
    } else if (type == "tmpfs") {
      const formats::DockerTmpfsOptions& options = block.tmpfs_options;
      mount["TmpfsOptions"] = {{"SizeBytes", options.size}, {"Mode", options.mode}};
    } else if (type == "volume") {
      TRY(require_consent("the named volume", block.source));
      const formats::DockerVolumeOptions& options = block.volume_options;
      const formats::DockerVolumeDriver& driver = options.driver_config;
      mount["VolumeOptions"] = {
          {"NoCopy", options.no_copy},
          {"Labels", object_of(options.labels)},
          {"DriverConfig",
           JsonObject{{"Name", driver.name}, {"Options", object_of(driver.options)}}}};
    } else {
      return invalid("a mount's type must be bind, volume or tmpfs, not {}", quote(type));
    }
    mounts_.push_back(std::move(mount));
    return {};
  }

  // If two mounts have the same target the later one wins, so a volume can replace /secrets.
  void write_to(JsonObject& host) {
    host["Binds"] = std::move(binds_);
    std::map<std::string, Json> by_target;
    for (const Json& mount : mounts_) by_target[text_at(mount, "Target")] = mount;
    for (const auto& memory : tmpfs_) by_target.erase(memory.key());
    if (!tmpfs_.empty()) host["Tmpfs"] = std::move(tmpfs_);
    JsonArray& mounts = host["Mounts"].emplace_array();
    for (auto& [target, mount] : by_target) mounts.push_back(std::move(mount));
  }

 private:
  static std::string size_option(std::int64_t bytes) {
    return bytes > 0 ? fmt::format(",size={}", bytes) : "";
  }

  // Only the older `Binds` form can carry an SELinux label, and only the newer `Mounts` form a path
  // with a colon.
  void bind(const std::string& source, const std::string& target, bool read_only,
            const std::string& propagation, const std::string& label) {
    if (label.empty()) {
      mounts_.push_back(JsonObject{{"Type", "bind"},
                                   {"Source", source},
                                   {"Target", target},
                                   {"ReadOnly", read_only},
                                   {"BindOptions", JsonObject{{"Propagation", propagation}}}});
    } else {
      binds_.emplace_back(fmt::format("{}:{}:{},{}{}{}", source, target, read_only ? "ro" : "rw",
                                      label, propagation.empty() ? "" : ",", propagation));
    }
  }

  [[nodiscard]] Status require_consent(std::string_view what, const std::string& name) const {
    if (plugin_.enabled) return {};
    return invalid(
        R"(volumes are not enabled: {} {} needs volumes {{ enabled = true }} in plugin "docker")",
        what, quote(name));
  }

  // Every task can write to alloc/, and a container can write to the parts of its siblings' folders
  // that it mounts. An agent that cannot pin mounts lets no task mount those, which keeps each
  // task's own folder safe.
  [[nodiscard]] Result<std::string> safe_path(const os::Fd& source, const std::string& written,
                                              bool is_own) const {
    const os::Path real = TRY(os::real_path(source.get()));
    // With volumes enabled, any task may mount any path in any case.
    if (plugin_.enabled || start_.group.tasks.size() == 1) return real.native();
    if (start_.pins.is_possible()) return TRY(start_.pins.pin(source)).native();
    const os::Fd own = TRY(folder_.root().open_file(folder_.own(), O_PATH));
    if (is_own || *real.lexically_relative(TRY(os::real_path(own.get()))).begin() != "..")
      return real.native();
    return invalid(
        "another task could put a link in the place of {}, and only an agent that may mount can "
        "prevent that",
        quote(written));
  }

  // A path belongs to the allocation only if it still leads there once all links are resolved.
  [[nodiscard]] Result<std::string> host_path(const std::string& written, bool may_create,
                                              bool is_own = false) const {
    const os::Path whole = (folder_.alloc_dir() / folder_.own() / written).lexically_normal();
    const os::Path inside = whole.lexically_relative(folder_.alloc_dir());
    Result<os::Fd> found = folder_.root().open_file(inside, O_PATH);
    if (!found && found.error().code == Error::Code::kNotFound) {
      if (!may_create) return unavailable("the mount's source {} does not exist", quote(written));
      TRY(folder_.root().make_directories(trim(inside.native(), "/"), {}));
      found = folder_.root().open_file(inside, O_PATH);
    }
    if (found) return safe_path(*found, written, is_own);
    TRY(require_consent("the host path", written));
    return whole.native();
  }

  const Start& start_;
  const TaskFolder& folder_;
  const formats::DockerPlugin::Volumes& plugin_;
  JsonArray binds_;
  JsonArray mounts_;
  JsonObject tmpfs_;
};

}  // namespace

Status add_mounts(const Start& start, const formats::DockerConfig& config,
                  const formats::DockerPlugin::Volumes& plugin,
                  const std::vector<NameFile>& name_files, JsonObject& host) {
  Mounts mounts(start, plugin);
  TRY(mounts.add_own());
  for (const NameFile& file : name_files) {
    // The engine refuses a volume and a mount with one target.
    if (std::ranges::none_of(config.volumes, [&](const std::string& volume) {
          return contains(volume + ":", ":" + file.target + ":");
        }))
      mounts.add_name_file(file);
  }
  for (const HostMount& volume : TRY(volume_mounts_of(start, plugin.enabled)))
    mounts.add_host_volume(volume);
  for (const std::string& volume : config.volumes)
    TRY(mounts.add_volume(volume, !config.volume_driver.empty()));
  for (const auto* blocks : {&config.mount, &config.mounts}) {
    for (const formats::DockerMount& block : *blocks) TRY(mounts.add_mount(block));
  }
  mounts.write_to(host);
  return {};
}

}  // namespace drover::client::docker
