#include "base/text.h"
#include "formats/job_schema.h"
#include "model/credentials.h"
#include "model/features.h"

namespace drover::formats {
namespace {

Field template_blocks() {
  return blocks("template",
                {text("data").as("EmbeddedTmpl"), text("source").as("SourcePath"),
                 text("destination").as("DestPath"), text("perms").or_else("0644"), whole("uid"),
                 whole("gid"), flag("env").as("Envvars"),
                 text("left_delimiter").as("LeftDelim").or_else("{{"),
                 text("right_delimiter").as("RightDelim").or_else("}}"),
                 text("change_mode").or_else("restart"), text("change_signal"),
                 block("change_script", {text("command"), texts("args"),
                                         duration("timeout").or_else(5s), flag("fail_on_error")}),
                 duration("splay").or_else(5s), block("wait", {duration("min"), duration("max")}),
                 flag("once"), flag("error_on_missing_key").as("ErrMissingKey"),
                 duration("vault_grace").not_yet()});
}

Field artifact_blocks() {
  return blocks("artifact",
                {text("source").as("GetterSource"), text("destination").as("RelativeDest"),
                 text("mode").as("GetterMode").or_else("any"),
                 flag("insecure").as("GetterInsecure"), flag("chown"),
                 text_map("options").as("GetterOptions"), text_map("headers").as("GetterHeaders")});
}

Field csi_plugin_block() {
  return block("csi_plugin", {text("id"), text("type"), text("mount_dir").or_else("/csi"),
                              text("stage_publish_base_dir").or_else("/local/csi"),
                              duration("health_timeout").or_else(30s)})
      .as("CSIPluginConfig")
      .not_yet();
}

Schema identity_fields() {
  return {
      text("name"),     texts("aud").as("Audience"), flag("env"),           flag("file"),
      text("filepath"), text("change_mode"),         text("change_signal"), text("service_name"),
      duration("ttl")};
}

void name_vertical_policy(JsonObject& policy) {
  policy["Type"] = "vertical_" + ascii_lower(policy["Type"].as_string());
}

// The first identity that has no name, or the name "default", is the task's own.
void pick_default_identity(JsonObject& task) {
  const Json identities = take(task, "Identities");
  JsonArray others;
  for (const Json& identity : items_of(identities)) {
    const std::string name = text_at(identity, "Name");
    if ((!name.empty() && name != model::kDefaultIdentity) ||
        !task.emplace("Identity", identity).second) {
      others.push_back(identity);
    }
  }
  if (!others.empty()) task["Identities"] = std::move(others);
}

}  // namespace

Field resources_block() {
  return block(
             "resources",
             {whole("cpu"), whole("cores"), whole("memory").as("MemoryMB").or_else(300),
              whole("memory_max").as("MemoryMaxMB"), whole("disk").as("DiskMB"),
              whole("iops").as("IOPS").refused("iops is deprecated: remove it"),
              whole("secrets").as("SecretsMB"), network_blocks().replaces(),
              blocks("device", {whole("count").or_else(1), constraint_blocks(), affinity_blocks()})
                  .labelled(),
              block("numa", {text("affinity").or_else("none"), texts("devices")})
                  .as("NUMA")
                  .not_yet()})
      .implied();
}

Field restart_block() {
  return block("restart", {whole("attempts"), duration("interval"), duration("delay"), text("mode"),
                           flag("render_templates")})
      .as("RestartPolicy");
}

// The shim reads its log limits only at the start, so changing them replaces the allocation.
Field logs_block() {
  return block("logs", {whole("max_files").or_else(10),
                        whole("max_file_size").as("MaxFileSizeMB").or_else(10), flag("disabled"),
                        flag("enabled")})
      .as("LogConfig")
      .implied();
}

Field identity_blocks() {
  return blocks("identity", identity_fields()).as("Identities").needs(model::kKeepsCredentials);
}

Field volume_mount_blocks() {
  return blocks("volume_mount", {text("volume"), text("destination"), flag("read_only"),
                                 text("propagation_mode").or_else("private"),
                                 text("selinux_label").as("SELinuxLabel")});
}

Field vault_block() {
  return block("vault",
               {texts("policies"), text("role"), text("namespace"),
                text("cluster").or_else("default"), flag("env").or_else(true), flag("disable_file"),
                flag("allow_token_expiration"), text("change_mode").or_else("restart"),
                text("change_signal").or_else("SIGHUP")})
      .needs(model::kKeepsCredentials);
}

Field consul_block() {
  return block("consul", {text("cluster").or_else("default"), text("namespace"), text("partition")})
      .not_yet();
}

Field secret_blocks() {
  return blocks("secret",
                {text("provider"), text("path"), free_form("config"),
                 text_map("env").refused("env is only for plugins, which are not supported")})
      .labelled()
      .needs(model::kKeepsCredentials);
}

Field task_blocks() {
  return blocks(
             "task",
             {text("driver"),
              free_form("config"),
              text("user"),
              text_map("env").or_argument(),
              text_map("meta").or_argument(),
              resources_block(),
              restart_block().in_place(),
              logs_block(),
              template_blocks(),
              constraint_blocks().in_place(),
              affinity_blocks().in_place(),
              block("lifecycle", {text("hook").required(), flag("sidecar")}),
              flag("leader").in_place(),
              duration("shutdown_delay").in_place(),
              text("kill_signal").in_place(),
              duration("kill_timeout").or_else(5s).in_place(),
              text("kind").not_yet(),
              artifact_blocks(),
              service_blocks().in_place(),
              volume_mount_blocks(),
              csi_plugin_block(),
              vault_block(),
              consul_block(),
              secret_blocks(),
              identity_blocks(),
              block("identity", identity_fields()).json_only().needs(model::kKeepsCredentials),
              block("dispatch_payload", {text("file")}),
              blocks("action", {text("command").required(), texts("args")}).labelled().in_place(),
              blocks("scaling", scaling_fields())
                  .as("ScalingPolicies")
                  .labelled("Type")
                  .then(name_vertical_policy)
                  .in_place(),
              block("schedule", {block("cron", {text("start"), text("end"), text("timezone")})})
                  .needs(model::kKeepsSchedules)})
      .labelled()
      .then(pick_default_identity);
}

}  // namespace drover::formats
