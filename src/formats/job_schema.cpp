#include "formats/job_schema.h"

#include "base/text.h"
#include "model/features.h"

namespace drover::formats {
namespace {

// `regexp = "x"` stands for `operator = "regexp"` and `value = "x"`. A later name here wins.
void expand_operators(JsonObject& rule, std::initializer_list<const char*> operators) {
  for (const char* name : operators) {
    Json value = take(rule, name);
    if (is_empty(value)) continue;
    rule["Operand"] = name;
    rule["RTarget"] = std::move(value);
  }
}

void expand_affinity(JsonObject& rule) {
  expand_operators(rule, {"version", "semver", "regexp", "set_contains_any", "set_contains_all",
                          "set_contains"});
}

void expand_constraint(JsonObject& rule) {
  expand_operators(rule, {"version", "semver", "regexp", "set_contains"});
  if (const Json distinct = take(rule, "distinct_hosts"); !distinct.is_null()) {
    rule["Operand"] = "distinct_hosts";
    rule["RTarget"] = to_text(distinct);
  }
  if (Json property = take(rule, "distinct_property"); !is_empty(property)) {
    rule["Operand"] = "distinct_property";
    rule["LTarget"] = std::move(property);
  }
}

Field shorthand(const char* name) { return text(name).as(name); }

// Refuses a shorthand that Nomad parses and then drops, so that it applies a different rule from
// the one written.
Field lost_shorthand(const char* name) {
  return text(name).refused(fmt::format("write operator = \"{}\" instead", name));
}

void sort_ports(JsonObject& network) {
  const Json reserved = take(network, "UnusedPorts");
  const Json ports = take(network, "Ports");
  if (is_empty(ports) && !is_empty(reserved)) network["ReservedPorts"] = reserved;
  for (const Json& port : items_of(ports)) {
    Json& list = network[integer_at(port, "Value") > 0 ? "ReservedPorts" : "DynamicPorts"];
    (list.is_array() ? list.get_array() : list.emplace_array()).push_back(port);
  }
}

Field port_blocks(const char* name) {
  return blocks(name, {whole("static").as("Value"), whole("to"), text("host_network"),
                       flag("ignore_collision")})
      .labelled("Label");
}

Field spread_blocks() {
  return blocks("spread",
                {text("attribute"), whole("weight").or_else(50),
                 blocks("target", {whole("percent")}).as("SpreadTarget").labelled("Value")});
}

Field update_block() {
  return block("update", {duration("stagger"), whole("max_parallel"), text("health_check"),
                          duration("min_healthy_time"), duration("healthy_deadline"),
                          duration("progress_deadline"), whole("canary"), flag("auto_revert"),
                          flag("auto_promote")});
}

Field migrate_block() {
  return block("migrate", {whole("max_parallel"), text("health_check"),
                           duration("min_healthy_time"), duration("healthy_deadline")});
}

Field reschedule_block() {
  return block("reschedule", {whole("attempts"), duration("interval"), duration("delay"),
                              text("delay_function"), duration("max_delay"), flag("unlimited")});
}

Field volume_blocks() {
  return block_map("volume",
                   {text("type"), text("source"), flag("read_only"), flag("sticky").not_yet(),
                    flag("per_alloc").not_yet(), text("access_mode"), text("attachment_mode"),
                    block("mount_options", {text("fs_type").as("FSType"), texts("mount_flags")})
                        .not_yet()})
      .with_internal({texts("permitted_volumes").needs(model::kChecksVolumeRights)})
      .labelled();
}

Field group_blocks() {
  return blocks(
             "group",
             {whole("count").in_place(),
              task_blocks(),
              text_map("meta").or_argument().in_place(),
              constraint_blocks().in_place(),
              affinity_blocks().in_place(),
              spread_blocks().in_place(),
              network_blocks(),
              service_blocks().in_place(),
              volume_blocks(),
              restart_block().in_place(),
              reschedule_block().as("ReschedulePolicy").in_place(),
              update_block().in_place(),
              migrate_block().in_place(),
              duration("shutdown_delay").in_place(),
              consul_block(),
              vault_block(),
              secret_blocks(),
              block("scaling", scaling_fields())
                  .then([](JsonObject& policy) { policy.emplace("Type", "horizontal"); })
                  .in_place(),
              duration("max_run_duration").in_place(),
              blocks("toleration", {text("key"), text("operator").or_else("Equal"), text("value"),
                                    text("effect"), duration("duration")})
                  .in_place(),
              block("disruption_budget", {anything("min_available"), anything("max_unavailable")})
                  .in_place(),
              block("ephemeral_disk",
                    {whole("size").as("SizeMB").or_else(300), flag("sticky"), flag("migrate")})
                  .implied(),
              block("disconnect",
                    {duration("lost_after"), duration("stop_on_client_after"),
                     flag("replace").or_else(true), text("reconcile").or_else("best_score")})
                  .in_place(),
              duration("max_client_disconnect"),
              duration("stop_after_client_disconnect"),
              flag("prevent_reschedule_on_lost")})
      .with_internal({anything("pod").in_place()})
      .as("TaskGroups")
      .labelled();
}

Field periodic_block() {
  return block("periodic",
               {text("cron").as("Spec"), texts("crons").as("Specs"),
                text("spec_type").json_only().or_else("cron"), flag("enabled").or_else(true),
                flag("prohibit_overlap"), text("time_zone").or_else("UTC")});
}

// A server sets these on a job that another job or a set has made.
Schema lineage_fields() {
  Schema fields;
  for (const char* name :
       {"parent_id", "dispatched", "dispatch_idempotency_token", "dispatched_meta_keys", "job_set"})
    fields.push_back(anything(name).in_place());
  return fields;
}

Field multiregion_block() {
  return block("multiregion", {block("strategy", {whole("max_parallel"), text("on_failure")}),
                               blocks("region", {whole("count").or_else(1), texts("datacenters"),
                                                 text("node_pool"), text_map("meta")})
                                   .labelled()})
      .not_yet();
}

// HCL lets a job hold tasks directly, and lets `vault` and `secret` stand above the tasks that
// they are for. JSON has neither.
void flatten_job(JsonObject& job) {
  const Json label = take(job, "Label");
  job.emplace("ID", label);
  job.emplace("Name", label);
  const Json vault = take(job, "Vault");
  const Json secrets = take(job, "Secrets");
  const Json lone_tasks = take(job, "Tasks");
  const Json written_groups = take(job, "TaskGroups");
  JsonArray groups;
  for (const Json& task : items_of(lone_tasks)) {
    groups.push_back(JsonObject{{"Name", at(task, "Name")}, {"Tasks", JsonArray(1, task)}});
  }
  for (const Json& group : items_of(written_groups)) groups.push_back(group);
  for (Json& group : groups) {
    const Json group_vault = take(group.get_object(), "Vault");
    const Json group_secrets = take(group.get_object(), "Secrets");
    if (items_at(group, "Tasks").empty()) continue;
    for (Json& task : group.at("Tasks").get_array()) {
      task.get_object().emplace("Vault", group_vault.is_null() ? vault : group_vault);
      JsonArray all;
      for (const Json* list : {&at(task, "Secrets"), &group_secrets, &secrets}) {
        for (const Json& secret : items_of(*list)) all.push_back(secret);
      }
      if (!all.empty()) task.get_object()["Secrets"] = std::move(all);
    }
  }
  job["TaskGroups"] = std::move(groups);
}

}  // namespace

Field constraint_blocks() {
  return blocks("constraint",
                {text("attribute").as("LTarget"), text("operator").as("Operand").or_else("="),
                 text("value").as("RTarget"), shorthand("regexp"), shorthand("version"),
                 shorthand("semver"), shorthand("set_contains"), shorthand("distinct_property"),
                 flag("distinct_hosts").as("distinct_hosts"), lost_shorthand("set_contains_any"),
                 lost_shorthand("set_contains_all"), lost_shorthand("is_set"),
                 lost_shorthand("is_not_set")})
      .then(expand_constraint);
}

Field affinity_blocks() {
  return blocks("affinity",
                {text("attribute").as("LTarget"), text("operator").as("Operand").or_else("="),
                 text("value").as("RTarget"), whole("weight").or_else(50), shorthand("regexp"),
                 shorthand("version"), shorthand("semver"), shorthand("set_contains"),
                 shorthand("set_contains_all"), shorthand("set_contains_any")})
      .as("Affinities")
      .then(expand_affinity);
}

Field network_blocks() {
  return blocks("network",
                {text("mode").empty_means("host"), whole("mbits").as("MBits").in_place(),
                 text("device").not_yet(), text("cidr").as("CIDR").not_yet(), text("ip").not_yet(),
                 text("hostname").needs(model::kMakesNetworks),
                 block("dns", {texts("servers"), texts("searches"), texts("options")})
                     .needs(model::kMakesNetworks),
                 block("cni", {text_map("args").or_argument()}).needs(model::kMakesNetworks),
                 port_blocks("port"), port_blocks("reserved_ports").as("UnusedPorts"),
                 port_blocks("port").as("ReservedPorts").json_only(),
                 port_blocks("port").as("DynamicPorts").json_only()})
      .then(sort_ports);
}

Schema scaling_fields() {
  return {whole("min"), whole("max"), flag("enabled"), text("type"), free_form("policy")};
}

const Field& job_block() {
  static const Field kJob =
      block(
          "job",
          {text("id"),
           text("name").in_place(),
           text("namespace").or_else("default"),
           text("region").or_else("global").in_place(),
           text("type").or_else("service"),
           whole("priority").or_else(50).in_place(),
           texts("datacenters").in_place(),
           text("node_pool").in_place(),
           flag("all_at_once").in_place(),
           text_map("meta").or_argument().in_place(),
           group_blocks(),
           task_blocks(),
           constraint_blocks().in_place(),
           affinity_blocks().in_place(),
           spread_blocks().in_place(),
           update_block().in_place(),
           migrate_block(),
           reschedule_block(),
           vault_block(),
           secret_blocks(),
           periodic_block().in_place(),
           multiregion_block(),
           block("parameterized", {text("payload"), texts("meta_required"), texts("meta_optional")})
               .as("ParameterizedJob")
               .in_place(),
           block("ui",
                 {text("description"), blocks("link", {text("label"), text("url").as("URL")})})
               .in_place(),
           flag("stop").json_only().in_place(),
           text("payload").json_only().not_yet().in_place()})
          .with_internal(lineage_fields())
          .labelled("Label")
          .then(flatten_job);
  return kJob;
}

}  // namespace drover::formats
