#include "formats/job_json.h"

#include "base/check.h"
#include "base/reflect.h"
#include "formats/drivers/registry.h"
#include "formats/free_form.h"
#include "formats/job_defaults.h"
#include "formats/job_limits.h"
#include "formats/job_schema.h"
#include "model/validate.h"

namespace drover::formats {
namespace {

bool is_used(const Json& value, const Field& field) {
  if (field.shape == Shape::kBlock) return value.is_object();
  return !is_zero(value);
}

void refuse_unsupported(const Json& block, const Schema& schema, const model::Place& place) {
  for (const Field& field : schema) {
    const Json* value = block.get_object().if_contains(field.key);
    if (value == nullptr || !is_used(*value, field)) continue;
    if (field.shape == Shape::kBlock) {
      if (!field.refusal.empty()) place.at(field.name).report(field.refusal);
      if (field.refusal.empty()) refuse_unsupported(*value, field.fields, place.at(field.name));
    } else if (field.shape == Shape::kBlockList) {
      std::size_t index = 0;
      for (const Json& item : items_of(*value)) {
        const model::Place here = place.at(step_for(field, item, index++));
        if (!field.refusal.empty()) here.report(field.refusal);
        refuse_unsupported(item, field.fields, here);
      }
    } else if (field.shape == Shape::kBlockMap) {
      for (const auto& item : value->get_object())
        refuse_unsupported(item.value(), field.fields,
                           place.at(model::labelled_step(field.name, item.key())));
    } else if (!field.refusal.empty()) {
      place.at(field.name).report(field.refusal);
    }
  }
}

void name_host_networks(std::vector<model::Network>& networks) {
  for (model::Network& network : networks) {
    for (auto* ports : {&network.reserved_ports, &network.dynamic_ports}) {
      for (model::Port& port : *ports) {
        if (port.host_network.empty()) port.host_network = "default";
      }
    }
  }
}

void name_services(std::vector<model::Service>& services, const Strings& owners) {
  for (model::Service& service : services) {
    service.name = replace_all(service.name, "${BASE}", join(owners, "-"));
    const Strings references{"${JOB}", "${TASKGROUP}", "${TASK}"};
    for (std::size_t i = 0; i < owners.size(); ++i)
      service.name = replace_all(service.name, references[i], owners[i]);
    // The cut name is still too long to be valid.
    service.name = abbreviate(std::move(service.name), 1024);
    for (model::Check& check : service.checks) {
      if (check.name.empty()) check.name = fmt::format("service: {} check", quote(service.name));
      check.type = ascii_lower(check.type);
    }
  }
}

// A task that is not given its default identity needs none, and so can run on any node.
void settle_identities(model::Task& task) {
  if (task.identity && !task.identity->env && !task.identity->file && task.identity->ttl == 0s &&
      task.identity->filepath.empty())
    task.identity.reset();
  if (task.identity) {
    task.identity->name = model::kDefaultIdentity;
    task.identity->audience = {"nomadproject.io"};
  }
  if (task.vault) task.vault->change_signal = ascii_upper(task.vault->change_signal);
  for (model::Identity& identity : task.identities)
    identity.change_signal = ascii_upper(identity.change_signal);
}

// What Nomad's servers fill in after parsing.
void apply_server_defaults(model::Job& job) {
  if (job.datacenters.empty()) job.datacenters = {"*"};
  if (job.node_pool.empty()) job.node_pool = "default";
  if (job.parameterized_job && job.parameterized_job->payload.empty())
    job.parameterized_job->payload = "optional";
  job.take_lineage_of({});
  for (model::Group& group : job.task_groups.edit()) {
    name_host_networks(group.networks);
    name_services(group.services, {job.name, group.name});
    for (model::Task& task : group.tasks) {
      name_host_networks(task.resources.networks);
      settle_identities(task);
      name_services(task.services, {job.name, group.name, task.name});
    }
  }
}

// The older spellings of `disconnect` become that block, so nothing after this knows of them.
void normalize_disconnect(JsonObject& group, const model::Place& place) {
  JsonObject block;
  if (Json time = take(group, "MaxClientDisconnect"); !time.is_null())
    block["LostAfter"] = std::move(time);
  if (Json time = take(group, "StopAfterClientDisconnect"); !time.is_null())
    block["StopOnClientAfter"] = std::move(time);
  if (take(group, "PreventRescheduleOnLost") == true) block["Replace"] = false;
  if (block.empty()) return;
  place.require(group.emplace("Disconnect", std::move(block)).second, "disconnect",
                "a disconnect block cannot go with max_client_disconnect, "
                "stop_after_client_disconnect or prevent_reschedule_on_lost");
}

// Nomad's parser leaves this default to its servers.
void enable_task_policies(JsonObject& group) {
  if (!group.contains("Tasks")) return;
  for (Json& task : group["Tasks"].get_array()) {
    if (!task.get_object().contains("ScalingPolicies")) continue;
    for (Json& policy : task.at("ScalingPolicies").get_array())
      policy.get_object().emplace("Enabled", true);
  }
}

void normalize_spellings(Json& job, const model::Place& place) {
  Json* groups = job.get_object().if_contains("TaskGroups");
  if (groups == nullptr) return;
  for (Json& group : groups->get_array()) {
    normalize_disconnect(group.get_object(),
                         place.at(model::labelled_step("group", text_at(group, "Name"))));
    enable_task_policies(group.get_object());
  }
}

// Refuses keys that the schema has and the model lacks, which would otherwise be dropped silently.
void refuse_misplaced(const Json& job, const model::Place& place) {
  place.require(is_empty(at(job, "Tasks")), "", "Tasks belong in TaskGroups");
  for (const Json& group : items_at(job, "TaskGroups")) {
    const model::Place here = place.at(model::labelled_step("group", text_at(group, "Name")));
    for (const Json& network : items_at(group, "Networks")) {
      here.require(is_empty(at(network, "Ports")), "",
                   "Ports belong in ReservedPorts or DynamicPorts");
    }
    for (const Json& task : items_at(group, "Tasks")) {
      here.at(model::labelled_step("task", text_at(task, "Name")))
          .at("logs")
          .require(at(at(task, "LogConfig"), "Enabled") != Json(false), "enabled",
                   "write disabled = true instead");
    }
  }
}

}  // namespace

tl::expected<model::Job, model::Problems> accept_job(const Json& json) {
  model::Problems problems;
  const model::Place place(problems);
  if (!fits_limits(json, place)) return tl::unexpected(std::move(problems));
  Json canonical = canonical_job(json, place);
  refuse_unsupported(canonical, job_block().fields, place);
  refuse_misplaced(canonical, place);
  normalize_spellings(canonical, place);
  model::Job job;
  if (const Status read = read_job_fields(canonical, job); !read) {
    place.report(read.error().message);
    return tl::unexpected(std::move(problems));
  }
  apply_server_defaults(job);
  model::validate(job, place);
  for (const model::Group& group : job.task_groups) {
    const model::Place here = place.at(model::labelled_step("group", group.name));
    if (group.scaling)
      parse_free_form(group.scaling->policy, "policy", here.at("scaling").at("policy"));
    for (const model::Task& task : group.tasks) {
      const model::Place of_task = here.at(model::labelled_step("task", task.name));
      check_for_driver(task, group, of_task);
      for (const model::Scaling& scaling : task.scaling_policies)
        parse_free_form(scaling.policy, "policy", of_task);
    }
  }
  if (!problems.empty()) return tl::unexpected(std::move(problems));
  return job;
}

void write_job_fields(JsonWriter& out, const model::Job& job) {
  reflect::write_members<reflect::Keys::kNomad>(out, job);
}

Status read_job_fields(const Json& json, model::Job& job) {
  return reflect::read<reflect::Keys::kNomad>(json, job);
}

Json to_json(const model::Job& job) {
  Result<Json> json = parse_json(json_object([&](JsonWriter& out) { write_job_fields(out, job); }));
  CHECK(json.has_value());  // parse_free_form() has bounded the parts of unknown depth.
  return *std::move(json);
}

}  // namespace drover::formats
