#include "core/cluster/jobs/admission.h"

#include "core/cluster/placement/feasibility.h"
#include "core/cluster/placement/offers.h"
#include "core/cluster/sets/requests.h"
#include "core/cluster/settings/requests.h"
#include "model/sets/group_rules.h"

namespace drover::cluster {
namespace {

constexpr int kMostGroupsExamined = 50;

// Of the nodes that the group could run on, the one that would cut a grace the most; null if none
// would.
const model::Node* strictest_node(const Sites& sites, const model::Job& spec,
                                  const model::Group& group, int& examined, bool& has_rules) {
  Duration to_beat = std::ranges::max(group.tasks, {}, &model::Task::kill_timeout).kill_timeout;

  if (sites.least_kill_limit() >= to_beat || ++examined > kMostGroupsExamined) return nullptr;
  // A warning does not wait for costly rules, so it may name a node that those rules exclude.
  if (examined == 1) has_rules = prepare_rules(sites, spec);
  Feasibility feasibility(sites, spec, group, Instant{}, has_rules);
  const model::Node* strictest = nullptr;
  for (Row row = 0; row < sites.size() && to_beat > sites.least_kill_limit(); ++row) {
    if (sites[row].max_kill_timeout >= to_beat || sites[row].record->purged ||
        !feasibility.of(row).admits())
      continue;
    strictest = &sites[row].node();
    to_beat = strictest->max_kill_timeout;
  }
  return strictest;
}

Strings unplaceable_groups(const Sites& sites, const model::Job& spec) {
  Strings warnings;
  for (const model::Group& group : spec.task_groups) {
    if (std::ssize(warnings) == kMostGroupsExamined) break;
    if (const std::string lack = unoffered(sites, group); !lack.empty())
      warnings.push_back(
          fmt::format("Group {} cannot be placed, since no node offers what it asks for: {}.",
                      quote(group.name), lack));
  }
  return warnings;
}

// Nomad's clients do not know these blocks, and leave them out of a job that they send back.
Strings protections_lost(const model::Job& old, const model::Job& next) {
  Strings warnings;
  for (const model::Group& group : next.task_groups) {
    const model::Group* before = old.find_group(group.name);
    if (before == nullptr) continue;
    Strings lost;
    if (before->disruption_budget && !group.disruption_budget)
      lost.emplace_back("disruption_budget");
    if (!before->tolerations.empty() && group.tolerations.empty()) lost.emplace_back("tolerations");
    if (!lost.empty())
      warnings.push_back(
          fmt::format("Group {} loses its {}. If that is not meant, use the drover command: "
                      "nomad's leaves them out.",
                      quote(group.name), join(lost, " and ")));
  }
  return warnings;
}

}  // namespace

Status check_takes_jobs(const Cluster& cluster) {
  if (!scheduler_config(cluster).reject_job_registration) return {};
  return fail(Error::Code::kForbidden,
              "job registration and scaling are disabled by the scheduler configuration");
}

Status check_scopes(const State& state, const model::Job& spec) {
  if (state.scope(ScopeKind::kNamespace, spec.namespace_) == nullptr)
    return invalid("job {} is in nonexistent namespace {}", quote(spec.id), quote(spec.namespace_));
  if (state.scope(ScopeKind::kNodePool, spec.node_pool) == nullptr)
    return invalid("job {} is in nonexistent node pool {}", quote(spec.id), quote(spec.node_pool));
  return {};
}

Status check_kind(const State& state, const model::Job& spec, Instant now) {
  TRY(check_unowned(state, spec.key()));
  if (spec.periodic && !spec.stop && !TRY(launch_times(*spec.periodic, now, now)).next)
    return invalid("the periodic schedule never fires again");
  const Ref<JobRecord> job = state.job(spec.key());
  if (job == nullptr) return {};
  const model::Job& old = state.version(job->version)->spec;
  if (old.type != spec.type)
    return invalid("cannot update job from type {} to {}", quote(old.type), quote(spec.type));
  if (old.periodic.has_value() != spec.periodic.has_value() ||
      old.is_parameterized() != spec.is_parameterized())
    return invalid("cannot add or remove a job's periodic or parameterized block; purge it first");
  return {};
}

Strings warnings_for(const Cluster& cluster, const model::Job& spec) {
  const State& state = cluster.state();
  Strings warnings;
  if (const Ref<JobRecord> job = state.job(spec.key()))
    warnings = protections_lost(state.version(job->version)->spec, spec);
  std::ranges::move(unplaceable_groups(state.sites(), spec), std::back_inserter(warnings));
  int examined = 0;
  bool has_rules = false;
  for (const model::Group& group : spec.task_groups) {
    const model::Node* strictest = strictest_node(state.sites(), spec, group, examined, has_rules);
    for (const model::Task& task : group.tasks) {
      if (task.resources.memory_max_mb != 0 && !model::rules_of(group).always_bursts &&
          !scheduler_config(cluster).memory_oversubscription_enabled) {
        warnings.push_back(
            fmt::format("Memory oversubscription is not enabled; Task {} memory_max value will be "
                        "ignored. To allow it, run "
                        "`drover operator scheduler set-config -memory-oversubscription=true`.",
                        quote(group.name + "." + task.name)));
      }
      if (strictest == nullptr) continue;
      const model::Grace grace = model::grace_for(task.kill_timeout, strictest->max_kill_timeout);
      if (grace.set_by != model::Limit::kMaxKillTimeout) continue;
      warnings.push_back(
          fmt::format("Task {} in group {} has {} {}, but node {} will kill it after {}. To allow "
                      "the full time, raise max_kill_timeout in that agent's client block.",
                      quote(task.name), quote(group.name), model::rules_of(group).grace_key,
                      format_duration(task.kill_timeout), quote(strictest->name),
                      format_duration(grace.length)));
    }
  }
  return warnings;
}

}  // namespace drover::cluster
