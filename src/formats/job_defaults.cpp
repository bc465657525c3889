#include "formats/job_defaults.h"

#include <algorithm>

#include "base/check.h"
#include "formats/job_schema.h"

namespace drover::formats {
namespace {

using model::Place;

// Defaults that the schema can state.

JsonObject canonical_block(const Json& json, const Field& field, const Place& place);

bool is_text(const Json& json) { return json.is_string(); }
bool is_whole(const Json& json) { return json.is_int64(); }
bool is_block(const Json& json) { return json.is_object(); }

bool is_list_of(const Json& json, bool (*test)(const Json&)) {
  return json.is_array() && std::ranges::all_of(json.get_array(), test);
}

bool is_map_of(const Json& json, bool (*test)(const Json&)) {
  return json.is_object() && std::ranges::all_of(json.get_object(), [&](const auto& member) {
           return test(member.value());
         });
}

// Describes the expected shape if `json` does not have it, and is empty otherwise.
std::string_view unmet_shape(const Json& json, Shape shape) {
  switch (shape) {
    case Shape::kText: return json.is_string() ? "" : "a string";
    case Shape::kWhole: {
      const bool fits = json.is_int64() && json.get_int64() == static_cast<int>(json.get_int64());
      return fits ? "" : "a whole number within the limit of 2147483647";
    }
    case Shape::kFlag: return json.is_bool() ? "" : "true or false";
    case Shape::kDuration: return json.is_int64() ? "" : "a whole number of nanoseconds";
    case Shape::kTexts: return is_list_of(json, is_text) ? "" : "a list of strings";
    case Shape::kWholes: return is_list_of(json, is_whole) ? "" : "a list of whole numbers";
    case Shape::kTextMap: return is_map_of(json, is_text) ? "" : "an object of strings";
    case Shape::kAnything: return "";
    case Shape::kTextsMap:
    case Shape::kFreeForm:
    case Shape::kBlock: return json.is_object() ? "" : "an object";
    case Shape::kBlockList: return is_list_of(json, is_block) ? "" : "a list of objects";
    case Shape::kBlockMap: return is_map_of(json, is_block) ? "" : "an object of objects";
  }
  UNREACHABLE();
}

Json canonical_value(const Json& json, const Field& field, const Place& place) {
  const bool is_absent = json.is_null() || (json.is_string() && is_empty(json));
  if (field.shape == Shape::kBlock && (json.is_object() || (is_absent && field.is_implied))) {
    return canonical_block(json, field, place.at(field.name));
  }
  if (is_absent) return field.fallback;
  if (const std::string_view wanted = unmet_shape(json, field.shape); !wanted.empty()) {
    place.require(false, field.name, "{} must be {}", field.key, wanted);
    return canonical_value(nullptr, field, place);
  }
  if (field.shape == Shape::kBlockList) {
    JsonArray list;
    for (const Json& item : json.get_array()) {
      list.push_back(canonical_block(item, field, place.at(step_for(field, item, list.size()))));
    }
    return list;
  }
  if (field.shape != Shape::kBlockMap) return json;
  JsonObject map;
  for (const auto& member : json.get_object()) {
    map[member.key()] = canonical_block(member.value(), field, place.at(field.name));
  }
  return map;
}

JsonObject canonical_block(const Json& json, const Field& field, const Place& place) {
  JsonObject result;
  if (!field.label_key.empty() && at(json, field.label_key).is_string()) {
    result[field.label_key] = at(json, field.label_key);
  }
  for (const Field& child : field.fields) {
    Json value = canonical_value(at(json, child.key), child, place);
    if (!value.is_null()) result[child.key] = std::move(value);
  }
  return result;
}

// Defaults that depend on the job's type, or on the blocks around.

constexpr std::int64_t nanos(Duration duration) { return duration.count(); }

std::span<Json> blocks_at(Json& parent, std::string_view key) {
  Json* list = parent.get_object().if_contains(key);
  if (list == nullptr) return {};
  return {list->get_array().data(), list->get_array().size()};
}

void set_if_absent(Json& block, std::string_view key, Json value) {
  if (!value.is_null()) block.get_object().emplace(key, std::move(value));
}

// Gives the block at `key` each member of `outer` that it lacks, creating it if need be.
void inherit(Json& parent, std::string_view key, const Json& outer) {
  if (!outer.is_object()) return;
  set_if_absent(parent, key, JsonObject{});
  for (const auto& member : outer.get_object())
    set_if_absent(parent.at(key), member.key(), member.value());
}

Json default_update() {
  return {{"Stagger", nanos(30s)},          {"MaxParallel", 1},
          {"HealthCheck", "checks"},        {"MinHealthyTime", nanos(10s)},
          {"HealthyDeadline", nanos(5min)}, {"ProgressDeadline", nanos(10min)}};
}

Json default_migrate() {
  return {{"MaxParallel", 1},
          {"HealthCheck", "checks"},
          {"MinHealthyTime", nanos(10s)},
          {"HealthyDeadline", nanos(5min)}};
}

Json default_restart(std::string_view type) {
  const bool lasting = type == "service" || type == "system";
  return {{"Attempts", lasting ? 2 : 3},
          {"Interval", nanos(lasting ? Duration(30min) : 24h)},
          {"Delay", nanos(15s)},
          {"Mode", "fail"}};
}

Json default_reschedule(std::string_view type) {
  if (type == "service") {
    return {{"Delay", nanos(30s)},
            {"DelayFunction", "exponential"},
            {"MaxDelay", nanos(1h)},
            {"Unlimited", true}};
  }
  if (type != "batch") return nullptr;
  return {{"Attempts", 1},
          {"Interval", nanos(24h)},
          {"Delay", nanos(5s)},
          {"DelayFunction", "constant"}};
}

// Go clients write an absent update block as one of zeros.
void drop_blank_update(Json& parent) {
  const JsonObject& update = fields_at(parent, "Update");
  const auto is_unset = [](const auto& member) { return is_zero(member.value()); };
  if (update.contains("Stagger") && update.size() > 1 && std::ranges::all_of(update, is_unset)) {
    parent.get_object().erase("Update");
  } else if (update.contains("HealthyDeadline") && update.at("HealthyDeadline") == 0 &&
             update.contains("ProgressDeadline") && update.at("ProgressDeadline") == 0) {
    // In a job that Nomad printed, only Stagger and MaxParallel have meaning at the job's level.
    parent.at("Update") = {{"Stagger", at(update, "Stagger")},
                           {"MaxParallel", at(update, "MaxParallel")}};
  }
}

void finish_resources(Json& task) {
  Json& resources = task.at("Resources");
  if (integer_at(resources, "Cores") == 0) set_if_absent(resources, "CPU", 100);
}

void finish_services(Json& owner, const std::string& default_name) {
  for (Json& service : blocks_at(owner, "Services")) {
    set_if_absent(service, "Name", default_name.c_str());
    for (Json& check : blocks_at(service, "Checks")) {
      set_if_absent(check, "OnUpdate", at(service, "OnUpdate"));
      inherit(check, "CheckRestart", at(service, "CheckRestart"));
      if (at(check, "CheckRestart").is_object())
        set_if_absent(check.at("CheckRestart"), "Grace", nanos(1s));
      for (const char* key :
           {"SuccessBeforePassing", "FailuresBeforeCritical", "FailuresBeforeWarning"}) {
        if (integer_at(check, key) < 0) check.at(key) = 0;
      }
    }
    if (at(at(service, "Connect"), "SidecarTask").is_object()) {
      finish_resources(service.at("Connect").at("SidecarTask"));
    }
  }
}

void finish_task(Json& task, const Json& group, const std::string& service_prefix) {
  inherit(task, "RestartPolicy", at(group, "RestartPolicy"));
  finish_resources(task);

  finish_services(task, service_prefix + "-" + text_at(task, "Name"));
  for (Json& item : blocks_at(task, "Templates")) {
    if (text_at(item, "ChangeMode") == "signal") set_if_absent(item, "ChangeSignal", "SIGHUP");
    item.get_object()["ChangeSignal"] = ascii_upper(text_at(item, "ChangeSignal"));
  }
  for (Json& artifact : blocks_at(task, "Artifacts")) {
    const bool one_file = text_at(artifact, "GetterMode") == "file";
    const std::string name = one_file ? split(text_at(artifact, "GetterSource"), "/").back() : "";
    set_if_absent(artifact, "RelativeDest", ("local/" + name).c_str());
  }
}

void finish_group(Json& group, const Json& job) {
  const std::string type = text_at(job, "Type");
  const bool scales = at(group, "Scaling").is_object();
  if (scales) set_if_absent(group, "Count", at(at(group, "Scaling"), "Min"));
  set_if_absent(group, "Count", 1);
  if (scales) {
    inherit(group, "Scaling",
            {{"Min", at(group, "Count")}, {"Enabled", true}, {"Type", "horizontal"}});
  }
  inherit(group, "RestartPolicy", default_restart(type));
  inherit(group, "ReschedulePolicy", at(job, "Reschedule"));
  inherit(group, "ReschedulePolicy", default_reschedule(type));
  inherit(group, "Update", at(job, "Update"));
  if (at(group, "Update").is_object()) inherit(group, "Update", default_update());
  inherit(group, "Migrate", at(job, "Migrate"));
  if (type == "service" || at(group, "Migrate").is_object())
    inherit(group, "Migrate", default_migrate());
  const std::string service_prefix = text_at(job, "Name") + "-" + text_at(group, "Name");
  finish_services(group, service_prefix);
  for (Json& task : blocks_at(group, "Tasks")) finish_task(task, group, service_prefix);
}

}  // namespace

std::string step_for(const Field& field, const Json& block, std::size_t index) {
  return field.label_key.empty()
             ? model::numbered_step(field.name, index)
             : model::labelled_step(field.name, text_at(block, field.label_key));
}

Json canonical_job(const Json& job, const Place& place) {
  Json result = canonical_block(job, job_block(), place);
  set_if_absent(result, "ID", at(result, "Name"));
  set_if_absent(result, "Name", at(result, "ID"));
  drop_blank_update(result);
  const std::string type = text_at(result, "Type");
  if (type == "service" || type == "system" || at(result, "Update").is_object()) {
    inherit(result, "Update", default_update());
  }
  for (Json& group : blocks_at(result, "TaskGroups")) finish_group(group, result);
  return result;
}

}  // namespace drover::formats
