// The rules that span a set's fields. Each field's own are checked as it is read.

#include "model/validate.h"

#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "base/json.h"
#include "model/sets/job_set.h"

namespace drover::model {
namespace {

constexpr std::size_t kLongestLabel = 63;

Place item(const Place& place, const char* list, std::size_t index) {
  return place.at(list).at(index_step(index));
}

void require_known(const JobSet& set, const std::string& name, const Place& place) {
  if (set.find(name) != nullptr || place.is_full()) return;
  Strings names;
  for (const ReplicatedJob& kind : set.replicated_jobs) names.push_back(kind.name);
  place.require(false, "", "there is no replicated job {}.{}", quote(name),
                did_you_mean(name, names));
}

void validate_targets(const JobSet& set, const Strings& targets, const Place& place) {
  for (std::size_t i = 0; i < targets.size(); ++i)
    require_known(set, targets[i], item(place, "targetReplicatedJobs", i));
}

void validate_names(const JobSet& set, const ReplicatedJob& kind, const Place& place) {
  constexpr std::string_view kRule =
      "must be up to 63 lower-case letters, digits and inner dashes, with a letter first";
  place.require(is_dns_label(kind.group_name), "groupName", "{} {}", quote(kind.group_name), kRule);
  // Kubernetes gives a pod five more characters, after a dash.
  const std::string longest =
      fmt::format("{}-{}-xxxxx", set.child_name(kind, std::max(kind.replicas - 1, 0)),
                  std::max(members_of(kind.job) - 1, 0));
  place.require(!kind.name.empty(), "", "a replicated job needs a name");
  place.require(set.key.id.empty() || is_dns_label(longest), "name",
                "its members' names, such as {}, {}", quote(longest), kRule);
}

void validate_dependencies(const JobSet& set, const ReplicatedJob& kind, const Place& place) {
  place.require(kind.depends_on.empty() || !set.starts_in_order, "dependsOn",
                "it cannot go with the startupPolicyOrder InOrder");
  for (std::size_t i = 0; i < kind.depends_on.size(); ++i) {
    const std::string& name = kind.depends_on[i].name;
    const Place here = item(place, "dependsOn", i);
    require_known(set, name, here);
    here.require(set.find(name) == nullptr || set.find(name) < &kind, "",
                 "a job can depend only on one that is listed before it, which {} is not",
                 quote(name));
  }
}

void validate_size(const JobSet& set, const Place& place) {
  std::int64_t children = 0;
  std::int64_t members = 0;
  std::int64_t ranks = 0;
  for (const ReplicatedJob& kind : set.replicated_jobs) {
    children += kind.replicas;
    members += std::int64_t{kind.replicas} * width_of(kind.job);
    ranks += std::int64_t{kind.replicas} * members_of(kind.job);
  }
  place.require(children <= kMaxChildren, "", "{} replicas in all exceed the limit of {}", children,
                kMaxChildren);
  place.require(members <= kMaxMembers, "",
                "replicas x parallelism is {} in all, which exceeds the limit of {}", members,
                kMaxMembers);
  place.require(ranks <= kMaxRanks || members > kMaxMembers, "",
                "replicas x completions is {} in all, which exceeds the limit of {}", ranks,
                kMaxRanks);
  place.require(!set.is_gang || members <= kMaxGangMembers || members > kMaxMembers, "",
                "replicas x parallelism is {} in all, which exceeds a gang's limit of {}", members,
                kMaxGangMembers);
  place.require(!set.has_host_names || members <= kMaxNamedMembers || members > kMaxMembers, "",
                "host names have a limit of {} members: set network.enableDNSHostnames to false",
                kMaxNamedMembers);
}

void validate_rules(const JobSet& set, const FailurePolicy& policy, const Place& place) {
  static const RE2 kName("[A-Za-z]([A-Za-z0-9_,:]{0,126}[A-Za-z0-9_])?");
  std::set<std::string> names;
  for (std::size_t i = 0; i < policy.rules.size(); ++i) {
    const FailureRule& rule = policy.rules[i];
    const Place here = item(place, "rules", i);
    here.require(RE2::FullMatch(rule.name, kName), "name",
                 "{} must be up to 128 letters, digits and marks of _,: with a letter first",
                 quote(rule.name));
    here.require(names.insert(rule.name).second, "name", "another rule is named {} too",
                 quote(rule.name));
    validate_targets(set, rule.targets, here);
    for (std::size_t k = 0; k < rule.message_patterns.size(); ++k) {
      const RE2 pattern(rule.message_patterns[k], RE2::Quiet);
      item(here, "onJobFailureMessagePatterns", k)
          .require(pattern.ok(), "", "this is not a regular expression: {}", pattern.error());
    }
  }
}

void validate_coordinator(const JobSet& set, const Coordinator& wanted, const Place& place) {
  require_known(set, wanted.replicated_job, place.at("replicatedJob"));
  const ReplicatedJob* kind = set.find(wanted.replicated_job);
  if (kind == nullptr || kind->job.task_groups.empty()) return;
  const Group& group = kind->job.task_groups[0];
  place.require(!group.pod || group.pod->is_indexed, "replicatedJob",
                "the coordinator's job must have the completionMode Indexed");
  place.require(wanted.job_index < kind->replicas, "jobIndex", "{} is not below its {}",
                wanted.job_index, count_of(kind->replicas, "replica"));
  place.require(wanted.pod_index < group.count, "podIndex", "{} is not below its {}",
                wanted.pod_index, count_of(group.count, "completion"));
}

// What Kubernetes lets change while nothing runs.
void erase_placement(Json& json) {
  if (JsonObject* object = json.if_object()) {
    for (const char* key : {"nodeSelector", "nodeName", "tolerations"}) object->erase(key);
    for (auto& member : *object) erase_placement(member.value());
  } else if (JsonArray* items = json.if_array()) {
    std::ranges::for_each(*items, erase_placement);
  }
}

// A set's jobs as its manifest has them, less what may change while it is suspended.
std::string fixed_text_of(const JobSet& set) {
  Json jobs = at(at(parse_json(set.manifest.text).value_or(nullptr), "spec"), "replicatedJobs");
  erase_placement(jobs);
  return to_text(jobs);
}

void take_placement_of(const Job& next, Job& old) {
  for (Group& group : old.task_groups.edit()) {
    const Group* other = next.find_group(group.name);
    if (other == nullptr) continue;
    group.constraints = other->constraints;
    group.tolerations = other->tolerations;
  }
}

}  // namespace

bool is_dns_label(std::string_view name) {
  static const RE2 kLabel("[a-z]([-a-z0-9]*[a-z0-9])?");
  return name.size() <= kLongestLabel && RE2::FullMatch(std::string(name), kLabel);
}

void validate(const JobSet& set, const Place& place) {
  const Place spec = place.at("spec");
  spec.require(!set.replicated_jobs.empty(), "replicatedJobs", "a set needs at least one job");
  for (std::size_t i = 0; i < set.replicated_jobs.size(); ++i) {
    const ReplicatedJob& kind = set.replicated_jobs[i];
    const Place here = item(spec, "replicatedJobs", i);
    here.require(set.find(kind.name) == &kind, "name", "another replicated job is named {} too",
                 quote(kind.name));
    validate_names(set, kind, here);
    validate_copied_size(kind.job, here);
    validate_dependencies(set, kind, here);
    here.require(kind.exclusive_key.empty() || kind.job.task_groups.size() <= 1, "",
                 "exclusive placement is not supported for a job of several groups");
    here.require(!set.is_gang || kind.job.priority == set.replicated_jobs[0].job.priority, "",
                 "a gang's jobs need one priority, or they would preempt one another");
  }
  validate_size(set, spec.at("replicatedJobs"));
  validate_targets(set, set.success_targets, spec.at("successPolicy"));
  if (set.failure_policy) validate_rules(set, *set.failure_policy, spec.at("failurePolicy"));
  if (set.coordinator) validate_coordinator(set, *set.coordinator, spec.at("coordinator"));
}

Status check_change(const JobSet& old, const JobSet& next, bool is_suspended) {
  JobSet allowed = old;
  allowed.suspend = next.suspend;
  allowed.ttl = next.ttl;
  allowed.coordinator = next.coordinator;
  allowed.manifest = next.manifest;
  std::string changed = "its list of jobs, or a policy,";
  for (ReplicatedJob& kind : allowed.replicated_jobs) {
    const ReplicatedJob* other = next.find(kind.name);
    if (other != nullptr && is_suspended) take_placement_of(other->job, kind.job);
    if (other != nullptr && *other != kind) changed = "its job " + quote(kind.name);
  }
  if (allowed == next) return {};
  return invalid(
      "the job set {} exists, and {} is immutable: delete the set first. Only suspend, the TTL "
      "and the coordinator may change; and node selectors and tolerations while it is suspended",
      quote(old.key.id), changed);
}

void keep_host_networks(const JobSet& old, JobSet& next) {
  const auto has_own = [](const ReplicatedJob& kind) {
    return kind.job.task_groups[0].network().has_namespace();
  };
  if (std::ranges::any_of(old.replicated_jobs, has_own) ||
      old.replicated_jobs == next.replicated_jobs || fixed_text_of(old) != fixed_text_of(next))
    return;
  for (ReplicatedJob& kind : next.replicated_jobs) {
    const ReplicatedJob* stored = old.find(kind.name);
    if (stored == nullptr) continue;
    Job kept = stored->job;
    take_placement_of(kind.job, kept);
    kind.job = std::move(kept);
  }
}

}  // namespace drover::model
