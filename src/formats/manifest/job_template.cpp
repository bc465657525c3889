#include "formats/manifest/job_template.h"

#include <algorithm>

#include "formats/job_json.h"
#include "model/ranges.h"
#include "model/validate.h"

namespace drover::formats {
namespace {

constexpr std::size_t kMostPodRules = 20;

// A job with all of Nomad's defaults, and one task from which each container's task is copied.
const model::Job& blank_job() {
  static const model::Job kJob = [] {
    const char* text = R"({"ID": "job", "Type": "batch", "TaskGroups": [{"Name": "pod", "Tasks": [
        {"Name": "task", "Driver": "docker", "Config": {"image": "image"}}]}]})";
    return accept_job(parse_json(text).value()).value();
  }();
  return kJob;
}

void read_counts(Fields& spec, bool is_in_set, model::Group& group, model::Pod& pod) {
  const Strings modes =
      is_in_set ? Strings{"Indexed", "NonIndexed"} : Strings{"NonIndexed", "Indexed"};
  pod.is_indexed = spec.choice("completionMode", modes) == "Indexed";
  const std::optional<int> parallelism = spec.whole("parallelism", 0, model::kMaxCount);
  const std::optional<int> completions = spec.whole("completions", 0, model::kMaxCount);
  pod.parallelism = parallelism.value_or(1);
  pod.is_queue = parallelism && spec.raw("completions").is_null();
  group.count = completions.value_or(pod.parallelism);
  spec.require(!pod.is_queue || !pod.is_indexed, "completions",
               "it is required with a parallelism, when the completionMode is Indexed");
  spec.require(pod.parallelism > 0 || completions == 0, "parallelism",
               "with 0 it would never start: suspend it instead");
}

void read_limits(Fields& spec, model::Pod& pod) {
  pod.backoff_limit_per_index = spec.whole("backoffLimitPerIndex");
  pod.max_failed_indexes = spec.whole("maxFailedIndexes");
  pod.backoff_limit =
      spec.whole("backoffLimit").value_or(pod.backoff_limit_per_index ? Fields::kMost : 6);
  pod.active_deadline = spec.seconds("activeDeadlineSeconds", 1);
  spec.require(!pod.backoff_limit_per_index || (pod.is_indexed && !pod.restarts_in_place),
               "backoffLimitPerIndex",
               "it needs the completionMode Indexed and the restartPolicy Never");
  spec.require(!pod.max_failed_indexes || pod.backoff_limit_per_index, "maxFailedIndexes",
               "it needs backoffLimitPerIndex");
}

void read_exit_codes(Fields& codes, const model::Group& group, model::PodFailureRule& rule) {
  rule.container = codes.text("containerName");
  codes.require(rule.container.empty() || group.find_task(rule.container) != nullptr,
                "containerName", "there is no container {}", quote(rule.container));
  codes.required_text("operator");
  rule.is_negated = codes.choice("operator", {"In", "NotIn"}) == "NotIn";
  for (const std::string& text : codes.texts("values")) {
    const std::optional<int> code = parse_integer<int>(text);
    codes.require(code && (*code != 0 || rule.is_negated), "values",
                  "{} is not the exit code of a failure", quote(text));
    rule.exit_codes.push_back(code.value_or(0));
  }
  codes.require(!rule.exit_codes.empty(), "values", "it is required");
}

void read_failure_rule(Fields& fields, const model::Group& group, model::Pod& pod) {
  fields.required_text("action");
  model::PodFailureRule rule{fields.choice("action", {"Count", "Ignore", "FailJob", "FailIndex"})};
  fields.require(rule.action != "FailIndex" || pod.backoff_limit_per_index, "action",
                 "FailIndex needs backoffLimitPerIndex");
  const bool has_codes =
      fields.object("onExitCodes", [&](Fields& codes) { read_exit_codes(codes, group, rule); });
  fields.list("onPodConditions", kMostPodRules, [&](Fields& condition) {
    condition.required_text("type");
    condition.choice("type", {"DisruptionTarget"});
    condition.choice("status", {"True", "true"});
    rule.on_disruption = true;
  });
  fields.require(has_codes != rule.on_disruption, "",
                 "a rule needs exactly one of onExitCodes and onPodConditions");
  pod.failure_rules.push_back(std::move(rule));
}

void read_success_rule(Fields& fields, int completions, model::Pod& pod) {
  const std::string written = fields.text("succeededIndexes");
  const std::vector<int> indexes =
      model::parse_ranges(written, 0, completions - 1).value_or(std::vector<int>{});
  fields.require(written.empty() || !indexes.empty(), "succeededIndexes",
                 R"(it must be indexes below completions, as in "0,2-4")");
  const int most = indexes.empty() ? completions : static_cast<int>(indexes.size());
  const std::optional<int> count = fields.whole("succeededCount", 1, most);
  fields.require(count || !written.empty(), "", "a rule needs succeededIndexes or succeededCount");
  pod.success_rules.push_back({written, count.value_or(most)});
}

}  // namespace

void read_job_spec(Fields& spec, const TemplateContext& context, model::ReplicatedJob& kind) {
  model::Job& job = kind.job = blank_job();
  job.id = job.name = context.set.child_name(kind, 0);
  job.namespace_ = context.set.key.namespace_;
  model::Group& group = job.task_groups.edit()[0];
  group.name = kind.name;
  // This is Kubernetes' back-off. The Job's own limits decide how many pods may fail.
  group.reschedule_policy = {
      .delay = 10s, .delay_function = "exponential", .max_delay = 10min, .unlimited = true};
  model::Pod& pod = group.pod.emplace();
  read_counts(spec, context.is_in_set, group, pod);
  spec.require(spec.object("template", [&](Fields& each) { read_pod(each, context, job); }),
               "template", "it is required");
  read_limits(spec, pod);
  spec.object("podFailurePolicy", [&](Fields& policy) {
    policy.require(!pod.restarts_in_place, "", "it needs the restartPolicy Never");
    policy.list("rules", kMostPodRules, [&](Fields& rule) { read_failure_rule(rule, group, pod); });
  });
  spec.object("successPolicy", [&](Fields& policy) {
    policy.require(pod.is_indexed, "", "it needs the completionMode Indexed");
    policy.list("rules", kMostPodRules,
                [&](Fields& rule) { read_success_rule(rule, group.count, pod); });
  });
  spec.choice("podReplacementPolicy", {"TerminatingOrFailed", "Failed"});
  spec.refuse_unless("managedBy", {"kubernetes.io/job-controller"});
  spec.refuse("manualSelector");
  spec.skip("selector");
}

}  // namespace drover::formats
