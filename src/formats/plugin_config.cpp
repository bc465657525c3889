#include "formats/plugin_config.h"

#include "formats/driver_config.h"

namespace drover::formats {
namespace {

const Schema* plugin_schema(std::string_view plugin) {
  static const std::map<std::string, Schema, std::less<>> kSchemas{
      {"raw_exec",
       {flag("enabled"), texts("denied_envvars"), whole("pids_limit"), flag("no_cgroups").not_yet(),
        text("denied_host_uids").not_yet(), text("denied_host_gids").not_yet()}},
      {"exec",
       {texts("allow_caps"), text("default_pid_mode"), text("default_ipc_mode"),
        whole("pids_limit"), flag("no_pivot_root").not_yet(), text("denied_host_uids").not_yet(),
        text("denied_host_gids").not_yet()}},
      {"docker",
       {text("endpoint"),
        block("auth", {text("config"), text("helper")}),
        flag("allow_privileged"),
        texts("allow_devices"),
        texts("allow_caps"),
        texts("allow_runtimes"),
        block("volumes", {flag("enabled"), text("selinuxlabel")}),
        block("logging", {text("type"), text_map("config")}),
        texts("extra_labels"),
        block("gc",
              {flag("image"), duration("image_delay"), flag("container"),
               block("dangling_containers", {flag("enabled"), flag("dry_run"), duration("period"),
                                             duration("creation_grace")})}),
        duration("image_pull_timeout"),
        duration("pull_activity_timeout"),
        whole("pids_limit"),
        anything("tls").not_yet(),
        flag("disable_log_collection").not_yet(),
        whole("oom_score_adj").not_yet(),
        text("infra_image"),
        duration("infra_image_pull_timeout"),
        whole("container_exists_attempts"),
        text("nvidia_runtime"),
        flag("windows_allow_insecure_container_admin")}}};
  return lookup(kSchemas, plugin);
}

void check_plugin(const Json& config, const model::Place& place) {
  check_capabilities(config, "allow_caps", place);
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
    const Schema* schema = plugin_schema(plugin.key());
    if (schema == nullptr) {
      meaningless.push_back(step);
      continue;
    }
    place.at(step).require(is_empty(at(plugin.value(), "args")), "args",
                           "args is not supported yet");
    const model::Place here = place.at(step).at("config");
    const Json& config = plugins[plugin.key()] =
        shape_free_form(at(plugin.value(), "config"), *schema, "the " + step, here);
    check_plugin(config, here);
    for (const char* key : {"infra_image", "infra_image_pull_timeout", "container_exists_attempts",
                            "nvidia_runtime", "windows_allow_insecure_container_admin"}) {
      if (!at(config, key).is_null()) meaningless.push_back(step + "." + key);
    }
  }
  return plugins;
}

}  // namespace drover::formats
