// What only the cluster's state can say of a job that is submitted.

#include <algorithm>

#include "core/cluster/cluster.h"

namespace drover::cluster {
namespace {

// Of the nodes that the group could run on, the one that would cut a grace the most; null if none
// would.
const model::Node* strictest_node(const Sites& sites, const model::Job& spec,
                                  const model::Group& group, int& examined, bool& has_rules) {
  Duration to_beat = std::ranges::max(group.tasks, {}, &model::Task::kill_timeout).kill_timeout;
  constexpr int kMostGroupsExamined = 50;
  if (sites.least_kill_limit() >= to_beat || ++examined > kMostGroupsExamined) return nullptr;
  // A warning is not worth the wait for costly rules, so it may name a node that those leave out.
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

Status Cluster::check_scopes(const model::Job& spec) const {
  if (state_.scope(ScopeKind::kNamespace, spec.namespace_) == nullptr)
    return invalid("job {} is in nonexistent namespace {}", quote(spec.id), quote(spec.namespace_));
  if (state_.scope(ScopeKind::kNodePool, spec.node_pool) == nullptr)
    return invalid("job {} is in nonexistent node pool {}", quote(spec.id), quote(spec.node_pool));
  return {};
}

Status Cluster::check_kind(const model::Job& spec, Instant now) const {
  TRY(check_unowned(spec.key()));
  if (spec.periodic && !spec.stop && !TRY(launch_times(*spec.periodic, now, now)).next)
    return invalid("the periodic schedule never fires again");
  const Ref<JobRecord> job = state_.job(spec.key());
  if (job == nullptr) return {};
  const model::Job& old = state_.version(job->version)->spec;
  if (old.type != spec.type)
    return invalid("cannot update job from type {} to {}", quote(old.type), quote(spec.type));
  if (old.periodic.has_value() != spec.periodic.has_value() ||
      old.is_parameterized() != spec.is_parameterized())
    return invalid("cannot add or remove a job's periodic or parameterized block; purge it first");
  return {};
}

Strings Cluster::warnings_for(const model::Job& spec) const {
  Strings warnings;
  if (const Ref<JobRecord> job = state_.job(spec.key()))
    warnings = protections_lost(state_.version(job->version)->spec, spec);
  int examined = 0;
  bool has_rules = false;
  for (const model::Group& group : spec.task_groups) {
    const model::Node* strictest = strictest_node(state_.sites(), spec, group, examined, has_rules);
    for (const model::Task& task : group.tasks) {
      if (task.resources.memory_max_mb != 0 && !group.pod &&
          !scheduler_config().memory_oversubscription_enabled) {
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
                      quote(task.name), quote(group.name),
                      group.pod ? "terminationGracePeriodSeconds" : "kill_timeout",
                      format_duration(task.kill_timeout), quote(strictest->name),
                      format_duration(grace.length)));
    }
  }
  return warnings;
}

}  // namespace drover::cluster
