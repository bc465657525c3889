#include "formats/manifest/job_set.h"

#include <re2/re2.h>

#include "formats/drivers/registry.h"
#include "formats/job_json.h"
#include "formats/manifest/job_template.h"
#include "formats/manifest/yaml.h"
#include "model/validate.h"

namespace drover::formats {
namespace {

constexpr std::size_t kMostRules = 100;
constexpr std::size_t kMostDependencies = 5;  // JobSet's own limit, so a `job` does not have it.

void pass_on(const model::Problems& problems, const model::Place& place) {
  for (const model::Problem& problem : problems) {
    model::Place here = place;
    for (const std::string& step : problem.path) here = here.at(step);
    here.report(problem.message);
  }
}

bool has_containers(const model::ReplicatedJob& kind) {
  return std::ranges::any_of(kind.job.task_groups, [](const model::Group& group) {
    return group.pod && std::ranges::any_of(group.tasks, [](const model::Task& task) {
             return traits_of(task).runs_containers();
           });
  });
}

class SetReader {
 public:
  SetReader(const SetContext& context, const model::Problems& errors)
      : context_(context), errors_(errors) {}

  model::JobSet read(Fields& top, bool is_set) {
    top.refuse_unless("apiVersion", {std::string(is_set ? kJobSetVersion : "batch/v1")},
                      fmt::format("only {} is", is_set ? kJobSetVersion : "batch/v1"));
    top.skip("status");
    top.require(top.object("metadata", [&](Fields& metadata) { read_metadata(metadata); }),
                "metadata", "it is required, with a name");
    const bool has_spec = top.object("spec", [&](Fields& spec) {
      set_.suspend = spec.flag("suspend");
      set_.ttl = spec.seconds("ttlSecondsAfterFinished");
      if (is_set) {
        read_set(spec);
      } else {
        read_job(spec);
      }
    });
    top.require(has_spec, "spec", "it is required");
    if (has_spec && is_set) validate(set_, top.place());
    shown_["spec"] = is_set ? top.raw("spec") : as_set_of_one(top.raw("spec"));
    set_.manifest = {to_text(shown_)};
    return std::move(set_);
  }

 private:
  // Wraps a Job's spec in a JobSet, and writes out the Job's defaults where a JobSet's would
  // differ.
  static Json as_set_of_one(const Json& written) {
    JsonObject spec = written.is_object() ? written.get_object() : JsonObject{};
    spec.erase("suspend");
    spec.erase("ttlSecondsAfterFinished");
    if (is_empty(spec["completionMode"])) spec["completionMode"] = "NonIndexed";
    const JsonObject only{
        {"name", "job"}, {"replicas", 1}, {"template", JsonObject{{"spec", spec}}}};
    return JsonObject{{"network", JsonObject{{"enableDNSHostnames", false}}},
                      {"replicatedJobs", JsonArray(1, only)}};
  }

  // Returns the topology key for exclusive placement, if there is one.
  static std::string read_annotations(Fields& metadata, bool* is_gang) {
    static const RE2 kKey("[-A-Za-z0-9_./]+");
    const model::Place place = metadata.place().at("annotations");
    std::string exclusive_key;
    for (const auto& [key, value] : metadata.text_map("annotations")) {
      if (key == kExclusiveAnnotation) {
        place.require(RE2::FullMatch(value, kKey), key, "it must be a node meta key");
        exclusive_key = value;
      } else if (key == kGangAnnotation && is_gang != nullptr) {
        place.require(value == "true" || value == "false", key, R"(it must be "true" or "false")");
        *is_gang = value == "true";
      } else {
        place.require(!key.starts_with("drover.io/"), key, "only {} is known, on the whole set",
                      kGangAnnotation);
        place.require(key != "alpha.jobset.sigs.k8s.io/node-selector", key, "it is not supported");
      }
    }
    return exclusive_key;
  }

  void read_metadata(Fields& metadata) {
    static const RE2 kName("[a-z0-9]([-a-z0-9.]{0,61}[a-z0-9])?");
    set_.key = {metadata.text("namespace", context_.namespace_), metadata.text("name")};
    const bool is_to_be_named = set_.key.id.empty() && !is_empty(metadata.raw("generateName"));
    if (is_to_be_named) metadata.refuse("generateName", "give a name");
    metadata.require(is_to_be_named || RE2::FullMatch(set_.key.id, kName), "name",
                     "it must be 1 to 63 lower-case letters, digits and inner dashes");
    set_.subdomain = set_.key.id;
    exclusive_key_ = read_annotations(metadata, &set_.is_gang);
    metadata.text_map("labels");
    shown_["metadata"] = {{"labels", metadata.raw("labels")},
                          {"annotations", metadata.raw("annotations")}};
    metadata.skip(
        "generateName uid resourceVersion generation creationTimestamp deletionTimestamp "
        "deletionGracePeriodSeconds managedFields selfLink finalizers ownerReferences");
  }

  // Validates the translated job. This enforces the limits of any job, and catches mistakes in the
  // translation.
  void check_translation(const model::Job& job, std::size_t errors_before,
                         const model::Place& place) {
    if (errors_.size() > errors_before || place.is_full() || set_.key.id.empty()) return;
    model::Problems problems;
    validate(job, model::Place(problems));
    for (const model::Task& task : job.task_groups[0].tasks)
      check_for_driver(task, job.task_groups[0],
                       model::Place(problems).at(model::labelled_step("container", task.name)));
    for (const model::Problem& problem : problems) place.report(problem.text());
  }

  void read_job(Fields& spec) {
    model::ReplicatedJob& kind = set_.replicated_jobs.emplace_back(model::ReplicatedJob{
        .name = "job", .group_name = "default", .exclusive_key = exclusive_key_});
    const std::size_t errors_before = errors_.size();
    read_job_spec(spec, {set_, context_.priority_classes, false}, kind);
    check_translation(kind.job, errors_before, spec.place());
  }

  void read_template(Fields& job, model::ReplicatedJob& kind) {
    job.object("metadata", [&](Fields& metadata) {
      if (std::string key = read_annotations(metadata, nullptr); !key.empty())
        kind.exclusive_key = std::move(key);
      metadata.skip("name namespace labels creationTimestamp");
    });
    const std::size_t errors_before = errors_.size();
    const bool has_spec = job.object("spec", [&](Fields& spec) {
      read_job_spec(spec, {set_, context_.priority_classes, true, claims_volumes_}, kind);
      spec.warn_of("suspend ttlSecondsAfterFinished", "the set's own decides");
    });
    job.require(has_spec, "spec", "it is required");
    if (model::is_dns_label(kind.name)) check_translation(kind.job, errors_before, job.place());
  }

  void read_nomad_job(Json written, model::ReplicatedJob& kind, const model::Place& place) const {
    place.require(written.is_object(), "", "it must be a mapping");
    if (!written.is_object()) return;
    JsonObject& job = written.get_object();
    for (const auto& [key, field, wanted] : {std::tuple("type", "Type", std::string("batch")),
                                             {"namespace", "Namespace", set_.key.namespace_},
                                             {"id", "ID", kind.name},
                                             {"name", "Name", kind.name}}) {
      const std::string given = text_at(written, field);
      place.require(given.empty() || given == wanted, key, "in this set, a job's {} must be {}",
                    key, quote(wanted));
      job[field] = wanted;
    }
    auto accepted = accept_job(written);
    if (!accepted) {
      pass_on(accepted.error(), place);
      return;
    }
    kind.job = *std::move(accepted);
    kind.job.id = kind.job.name = set_.child_name(kind, 0);
    place.require(!kind.job.periodic, "periodic", "a set's job cannot be periodic");
    place.require(!kind.job.parameterized_job, "parameterized",
                  "a set's job cannot be parameterized");
    place.require(!kind.job.stop, "", "a set's job cannot be stopped: suspend the set instead");
  }

  void read_replicated_job(Fields& item) {
    model::ReplicatedJob kind{
        .name = item.text("name"),
        .group_name = item.text("groupName", "default"),
        .replicas = item.whole("replicas", 0, model::kMaxChildren).value_or(1),
        .exclusive_key = exclusive_key_};
    const Json& job = item.raw("job");
    item.list(
        "dependsOn", job.is_null() ? kMostDependencies : model::kMaxReplicatedJobs,
        [&](Fields& needed) {
          needed.required_text("status");
          kind.depends_on.push_back({needed.required_text("name"),
                                     needed.choice("status", {"Ready", "Complete"}) != "Ready"});
        });
    const bool has_template =
        item.object("template", [&](Fields& each) { read_template(each, kind); });
    item.require(has_template == job.is_null(), "template",
                 "a replicated job needs exactly one of template and job");
    if (!job.is_null()) read_nomad_job(job, kind, item.place().at("job"));
    set_.replicated_jobs.push_back(std::move(kind));
  }

  static model::FailureRule read_rule(Fields& rule, std::size_t number) {
    static const Strings kReasons{"BackoffLimitExceeded", "DeadlineExceeded", "FailedIndexes",
                                  "MaxFailedIndexesExceeded", "PodFailurePolicy"};
    const Strings& actions = model::failure_action_names();
    rule.required_text("action");
    const auto action = std::ranges::find(actions, rule.choice("action", actions));
    const Strings reasons = rule.texts("onJobFailureReasons");
    for (const std::string& reason : reasons)
      rule.require(std::ranges::count(kReasons, reason) > 0, "onJobFailureReasons",
                   "{} is not one of {}", quote(reason), join(kReasons, ", "));
    Strings patterns = rule.texts("onJobFailureMessagePatterns");
    rule.require(patterns.size() <= kMostRules, "onJobFailureMessagePatterns",
                 "it has a limit of {} patterns", kMostRules);
    patterns.resize(std::min(patterns.size(), kMostRules));
    return {rule.text("name", fmt::format("failurePolicyRule{}", number)),
            static_cast<model::FailureAction>(action - actions.begin()), reasons,
            std::move(patterns), rule.texts("targetReplicatedJobs")};
  }

  void read_policies(Fields& spec) {
    spec.object("successPolicy", [&](Fields& policy) {
      set_.needs_any = policy.choice("operator", {"All", "Any"}) == "Any";
      set_.success_targets = policy.texts("targetReplicatedJobs");
    });
    spec.object("failurePolicy", [&](Fields& policy) {
      model::FailurePolicy& own = set_.failure_policy.emplace();
      own.max_restarts = policy.whole("maxRestarts").value_or(0);
      // Both behave as BlockingRecreate.
      policy.choice("restartStrategy", {"Recreate", "BlockingRecreate"});
      policy.list("rules", kMostRules,
                  [&](Fields& rule) { own.rules.push_back(read_rule(rule, own.rules.size())); });
    });
    spec.object("startupPolicy", [&](Fields& policy) {
      set_.starts_in_order =
          policy.choice("startupPolicyOrder", {"AnyOrder", "InOrder"}) == "InOrder";
    });
    spec.object("coordinator", [&](Fields& coordinator) {
      set_.coordinator = {coordinator.text("replicatedJob"),
                          coordinator.whole("jobIndex").value_or(0),
                          coordinator.whole("podIndex").value_or(0)};
    });
  }

  // Limits the set's total size, since each replica stores its own copy of its job.
  void check_size(const Fields& spec) const {
    constexpr std::size_t kMostInAll = 128U << 20U;
    std::size_t size = 0;
    for (const model::ReplicatedJob& kind : set_.replicated_jobs)
      size += kind.replicas *
              json_object([&](JsonWriter& out) { write_job_fields(out, kind.job); }).size();
    spec.require(size <= kMostInAll, "replicatedJobs",
                 "replicas x the size of their jobs is {}, which exceeds the limit of {}",
                 format_bytes(static_cast<double>(size)), format_bytes(kMostInAll));
  }

  void read_set(Fields& spec) {
    set_.has_host_names = true;
    spec.object("network", [&](Fields& network) {
      set_.has_host_names = network.flag("enableDNSHostnames").value_or(true);
      set_.names_unready = network.flag("publishNotReadyAddresses").value_or(true);
      set_.subdomain = network.text("subdomain", set_.key.id);
      network.require(set_.subdomain == set_.key.id || model::is_dns_label(set_.subdomain),
                      "subdomain",
                      "it must be up to 63 lower-case letters, digits and inner dashes");
    });
    read_policies(spec);
    claims_volumes_ = !items_of(spec.raw("volumeClaimPolicies")).empty();
    spec.list("replicatedJobs", model::kMaxReplicatedJobs,
              [&](Fields& item) { read_replicated_job(item); });
    set_.has_host_names =
        set_.has_host_names && std::ranges::any_of(set_.replicated_jobs, has_containers);
    check_size(spec);
    spec.refuse_unless("managedBy", {"jobset.sigs.k8s.io/jobset-controller"});
    spec.refuse("volumeClaimPolicies", "use a hostPath on storage that the nodes share");
  }

  const SetContext& context_;
  const model::Problems& errors_;
  model::JobSet set_;
  std::string exclusive_key_;
  bool claims_volumes_ = false;
  JsonObject shown_;
};

// `implied` is the kind of the items in a typed list, which may omit their own.
void read_object(Fields& top, const std::string& implied, const SetContext& context,
                 Acceptance& result) {
  const std::string kind = implied.empty() ? top.required_text("kind") : top.text("kind", implied);
  if (implied.empty() && kind.starts_with("Job")) top.required_text("apiVersion");
  if (kind == "JobSet" || kind == "Job") {
    result.sets.push_back(SetReader(context, result.errors).read(top, kind == "JobSet"));
    return;
  }
  if (kind == "List" || kind == "JobSetList" || kind == "JobList") {
    top.list("items", kMaxDocuments, [&](Fields& item) {
      read_object(item, kind.substr(0, kind.rfind("List")), context, result);
    });
  } else {
    top.require(
        kind.empty(), "kind", "{} is not supported: only JobSet and Job are{}", quote(kind),
        kind == "PriorityClass" ? ". Put a priority_class in the server's configuration" : "");
  }
  top.skip_all();
}

}  // namespace

Acceptance accept_manifest(const Json& manifest, const SetContext& context) {
  Acceptance result;
  Fields::read(manifest, model::Place(result.errors), model::Place(result.warnings),
               [&](Fields& top) { read_object(top, "", context, result); });
  return result;
}

std::string text_of_manifest_problem(const model::Problem& problem) {
  constexpr std::size_t kLongestStep = 100;
  std::string path;
  for (const std::string& step : problem.path)
    path += (path.empty() || step.starts_with('[') ? "" : ".") + step.substr(0, kLongestStep);
  return path.empty() ? problem.message : fmt::format("{}: {}", path, problem.message);
}

}  // namespace drover::formats
