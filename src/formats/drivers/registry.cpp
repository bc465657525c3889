#include "formats/drivers/registry.h"

#include "base/check.h"
#include "formats/drivers/docker.h"
#include "formats/drivers/exec.h"
#include "formats/drivers/raw_exec.h"
#include "formats/free_form.h"

namespace drover::formats {
namespace {

// Traits for a driver that Drover does not implement. Only the names of its keys are checked.
DriverTraits unbuilt(std::string_view name, std::string_view keys) {
  DriverTraits traits{.name = name, .has_shared_mounts = true, .has_selinux_labels = true};
  for (const std::string& key : split(keys, " ")) traits.task_keys.push_back(anything(key));
  return traits;
}

void fill_texts(Json& json, const std::function<std::string(std::string_view)>& fill_in) {
  if (json.is_string()) json = fill_in(json.get_string());
  if (json.is_array()) {
    for (Json& item : json.get_array()) fill_texts(item, fill_in);
  } else if (json.is_object()) {
    for (auto& member : json.get_object()) fill_texts(member.value(), fill_in);
  }
}

Json checked(const Json& written, const DriverTraits& driver, const model::Group& group,
             const model::Place& place) {
  Json config =
      shape_free_form(written, driver.task_keys, fmt::format("the {} driver", driver.name), place);
  if (driver.check != nullptr) driver.check(config, group, place);
  return config;
}

void check_mount(const model::VolumeMount& mount, const DriverTraits& driver,
                 const model::Place& place) {
  place.require(driver.is_isolated(), "",
                "volume_mount is not supported by {}, which has no mounts of its own", driver.name);
  if (!driver.is_isolated()) return;
  place.require(driver.has_shared_mounts || mount.propagation_mode != "bidirectional",
                "propagation_mode", "bidirectional is not supported by {}", driver.name);
  place.require(driver.has_selinux_labels || mount.se_linux_label.empty(), "selinux_label",
                "selinux_label is not supported by {}", driver.name);
}

}  // namespace

const std::vector<DriverTraits>& all_drivers() {
  static const std::vector<DriverTraits> kAll{
      docker_traits(),
      exec_traits(),
      unbuilt(
          "java",
          "class class_path jar_path jvm_options args work_dir pid_mode ipc_mode cap_add cap_drop"),
      unbuilt("qemu",
              "image_path drive_interface accelerator emulator machine_type graceful_shutdown "
              "guest_agent port_map args"),
      raw_exec_traits(),
  };
  return kAll;
}

const DriverTraits* find_driver(std::string_view name) {
  const auto found = std::ranges::find(all_drivers(), name, &DriverTraits::name);
  return found == all_drivers().end() ? nullptr : &*found;
}

const DriverTraits& traits_of(const model::Task& task) {
  static const DriverTraits kUnknown;
  const DriverTraits* known = find_driver(task.driver);
  return known == nullptr ? kUnknown : *known;
}

void check_for_driver(const model::Task& task, const model::Group& group,
                      const model::Place& place) {
  const std::optional<Json> config = parse_free_form(task.config, "config", place.at("config"));
  const DriverTraits* driver = find_driver(task.driver);
  if (driver == nullptr) return;
  for (std::size_t i = 0; i < task.volume_mounts.size(); ++i)
    check_mount(task.volume_mounts[i], *driver, place.at(model::numbered_step("volume_mount", i)));
  if (config) checked(*config, *driver, group, place.at("config"));
}

Result<Json> shape_driver_config(const model::Task& task, const model::Group& group,
                                 const std::function<std::string(std::string_view)>& fill_in) {
  const DriverTraits* driver = find_driver(task.driver);
  CHECK(driver != nullptr);
  Json written = TRY(parse_json(task.config.text));
  fill_texts(written, fill_in);
  model::Problems problems;
  Json config = checked(written, *driver, group, model::Place(problems));
  if (!problems.empty()) return invalid("config: {}", problems[0].message);
  return config;
}

Addressing addressing_of(const model::Task& task, const model::Group& group) {
  const auto read = traits_of(task).addressing;
  if (read == nullptr) return {};
  const Result<Json> config =
      shape_driver_config(task, group, [](std::string_view text) { return std::string(text); });
  return config ? read(*config, group) : Addressing{};
}

}  // namespace drover::formats
