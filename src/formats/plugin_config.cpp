#include "formats/plugin_config.h"

#include "formats/drivers/capabilities.h"
#include "formats/drivers/registry.h"
#include "formats/free_form.h"

namespace drover::formats {
namespace {

void check_plugin(const Json& config, const model::Place& place) {
  check_capabilities(texts_at(config, "allow_caps"), "allow_caps", place);
  place.require(integer_at(config, "pids_limit") >= 0, "pids_limit", "it cannot be negative");
  for (const char* key : {"default_pid_mode", "default_ipc_mode"}) {
    const std::string mode = text_at(config, key);
    place.require(mode.empty() || mode == "private" || mode == "host", key,
                  R"({} must be "private" or "host")", key);
  }
  const Json& gc = at(config, "gc");
  place.at("gc").require(at(gc, "container") != Json(false), "container",
                         "container = false is not supported: nothing outlives its task");
  const Json& period = at(at(gc, "dangling_containers"), "period");
  place.at("gc")
      .at("dangling_containers")
      .require(!period.is_int64() || Duration(period.get_int64()) >= 100ms, "period",
               "period must be at least 100ms");
  for (const char* key : {"image_pull_timeout", "pull_activity_timeout"})
    place.require(at(config, key) != Json(0), key, "{} must be more than 0", key);
}

}  // namespace

Strings default_capabilities() {
  return {"audit_write",      "chown",   "dac_override", "fowner",  "fsetid", "kill",      "mknod",
          "net_bind_service", "setfcap", "setgid",       "setpcap", "setuid", "sys_chroot"};
}

JsonObject read_plugins(const Json& agent, const model::Place& place, Strings& meaningless) {
  JsonObject plugins;
  for (const auto& plugin : fields_at(agent, "plugin")) {
    const std::string step = model::labelled_step("plugin", plugin.key());
    const DriverTraits* driver = find_driver(plugin.key());
    if (driver == nullptr || !driver->is_built) {
      meaningless.push_back(step);
      continue;
    }
    place.at(step).require(is_empty(at(plugin.value(), "args")), "args",
                           "args is not supported yet");
    const model::Place here = place.at(step).at("config");
    const Json& config = plugins[plugin.key()] =
        shape_free_form(at(plugin.value(), "config"), driver->plugin_keys, "the " + step, here);
    check_plugin(config, here);
    for (const char* key : {"infra_image", "infra_image_pull_timeout", "container_exists_attempts",
                            "nvidia_runtime", "windows_allow_insecure_container_admin"}) {
      if (!at(config, key).is_null()) meaningless.push_back(step + "." + key);
    }
  }
  return plugins;
}

}  // namespace drover::formats
