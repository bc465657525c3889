// The `jobset` block, which is another way to write a manifest.

#include <algorithm>

#include "formats/job_schema.h"
#include "formats/set_file.h"

namespace drover::formats {
namespace {

// Moves what the set says of a job out of that job's own JSON.
void wrap_job(JsonObject& job) {
  JsonObject entry{{"name", job["Label"]}};
  for (const char* key : {"replicas", "groupName", "dependsOn"}) entry[key] = take(job, key);
  job_block().rewrite(job);
  entry["job"] = std::move(job);
  job = std::move(entry);
}

void wait_until_complete(JsonObject& dependency) { dependency.emplace("status", "Complete"); }

Field member_blocks() {
  Schema fields = job_block().fields;
  fields.insert(fields.end(), {whole("replicas").as("replicas"), text("group_name").as("groupName"),
                               blocks("depends_on", {text("status").as("status")})
                                   .as("dependsOn")
                                   .labelled("name")
                                   .then(wait_until_complete)});
  return blocks("job", std::move(fields)).as("replicatedJobs").labelled("Label").then(wrap_job);
}

void to_manifest(JsonObject& spec) {
  JsonObject annotations;
  if (const Json gang = take(spec, "Gang"); !gang.is_null())
    annotations[kGangAnnotation] = to_text(gang);
  if (const Json key = take(spec, "ExclusiveTopology"); !key.is_null())
    annotations[kExclusiveAnnotation] = key;
  if (const Json ttl = take(spec, "ttl"); !ttl.is_null())
    spec["ttlSecondsAfterFinished"] =
        std::chrono::ceil<std::chrono::seconds>(Duration(ttl.get_int64())).count();
  JsonObject metadata{{"name", take(spec, "Name")},
                      {"namespace", take(spec, "Namespace")},
                      {"annotations", std::move(annotations)}};
  spec = JsonObject{{"apiVersion", kJobSetVersion},
                    {"kind", "JobSet"},
                    {"metadata", std::move(metadata)},
                    {"spec", spec}};
}

const Field& set_block() {
  const auto targets = [] { return texts("jobs").as("targetReplicatedJobs"); };
  static const Field kSet =
      block("jobset", {text("namespace"), flag("gang"), text("exclusive_topology"),
                       duration("ttl").as("ttl"), flag("suspend").as("suspend"),
                       block("coordinator",
                             {text("job").as("replicatedJob").required(),
                              whole("job_index").as("jobIndex"), whole("index").as("podIndex")})
                           .as("coordinator"),
                       block("success_policy", {text("operator").as("operator"), targets()})
                           .as("successPolicy"),
                       block("failure_policy",
                             {whole("max_restarts").as("maxRestarts"),
                              blocks("rule", {text("action").as("action").required(), targets()})
                                  .as("rules")
                                  .labelled("name")})
                           .as("failurePolicy"),
                       member_blocks()})
          .labelled()
          .then(to_manifest);
  return kSet;
}

// From a path in the manifest to one in the file.
Strings path_in_file(const Strings& path, const Json& manifest) {
  Strings result;
  if (path.empty() || path[0] != "spec") return result;
  const Schema* schema = &set_block().fields;
  const Json* value = &at(manifest, "spec");
  for (auto step = path.begin() + 1; step != path.end(); ++step) {
    if (*step == "job") {
      result.insert(result.end(), step + 1, path.end());
      break;
    }
    const auto field = std::ranges::find(*schema, *step, &Field::key);
    if (field == schema->end()) break;
    schema = &field->fields;
    value = &at(*value, *step);
    result.push_back(field->name);
    if (field->shape != Shape::kBlockList || step + 1 == path.end()) continue;
    value = &items_of(*value)[parse_integer<std::size_t>(trim(*++step, "[]")).value_or(0)];
    result.back() = model::labelled_step(field->name, text_at(*value, "name"));
  }
  return result;
}

}  // namespace

Result<Json> read_hcl_set(std::string name, std::string_view text, const JobInputs& inputs,
                          const SetContext& context) {
  JobFile file = TRY(read_hcl_block(std::move(name), text, inputs, set_block()));
  model::Problems errors = accept_manifest(file.job, context).errors;
  if (errors.empty()) return std::move(file.job);
  Strings texts;
  for (model::Problem& error : errors) {
    Strings path = path_in_file(error.path, file.job);
    while (!path.empty() && !file.places.contains(path)) path.pop_back();
    if (error.path.size() > 1 && error.path[0] == "metadata")
      error.message = fmt::format("the set's {}: {}", error.path.back(), error.message);
    texts.push_back(hcl::describe(file.places.at(path), error.message));
  }
  return invalid("{}", join(texts, "\n"));
}

}  // namespace drover::formats
