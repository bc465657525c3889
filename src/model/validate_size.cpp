// contained: the limits that bound what one job can cost a server.
#include <algorithm>

#include "model/constraint.h"
#include "model/validate.h"

namespace drover::model {

namespace {

struct RuleCount {
  std::size_t all = 0;
  std::size_t regexps = 0;
  std::size_t spreads = 0;
  std::size_t bytes = 0;
  std::size_t largest = 0;

  void add(const auto& owner) {
    for (const Constraint& constraint : owner.constraints) add_rule(constraint);
    for (const Affinity& affinity : owner.affinities) add_rule(affinity);
    if constexpr (requires { owner.spreads; }) spreads += owner.spreads.size();
  }

  void add_rule(const auto& rule) {
    const std::size_t size = rule.l_target.size() + rule.r_target.size();
    ++all;
    regexps += rule.operand == "regexp" ? 1 : 0;
    spreads += rule.operand == kDistinctProperty ? 1 : 0;
    bytes += sizeof rule + size;
    largest = std::max(largest, size);
  }

  void add_group(const Group& group) {
    add(group);
    for (const Task& task : group.tasks) add(task);
  }
};

}  // namespace

bool validate_size(const Job& job, const Place& place) {
  bool fits = true;
  const auto limit = [&](const Place& where, std::size_t count, std::size_t most,
                         std::string_view owner, std::string_view what) {
    where.require(count <= most, "", "{} has a limit of {} {}", owner, most, what);
    fits = fits && count <= most;
  };
  RuleCount of_job;
  of_job.add(job);
  RuleCount total = of_job;
  std::size_t tasks = 0;
  for (const Group& group : job.task_groups) {
    RuleCount own = of_job;
    own.add_group(group);
    total.add_group(group);
    tasks += group.tasks.size();
    const Place here = place.at(labelled_step("group", group.name));
    limit(here, own.all, kMaxRules, "a group, with its job and tasks,",
          "constraints and affinities");
    limit(here, own.spreads, kMaxSpreads, "a group, with its job,",
          "spread and distinct_property rules");
  }
  limit(place, tasks, kMaxTasksInJob, "a job", "tasks");
  limit(place, total.all, kMaxRulesInJob, "a job", "constraints and affinities");
  limit(place, total.regexps, kMaxRegexpRules, "a job", "regexp rules");
  limit(place, total.largest, kMaxRuleSize, "a constraint or affinity", "bytes");
  limit(place, job.datacenters.size(), kMaxDatacenters, "a job", "datacenters");
  if (job.is_system())
    limit(place, job.task_groups.size(), kMaxSystemGroups, "a system job", "groups");
  if (job.is_parent()) validate_copied_size(job, place);
  return fits;
}

void validate_copied_size(const Job& job, const Place& place) {
  RuleCount rules;
  rules.add(job);
  std::size_t size = rules.bytes;
  const auto add = [&](const std::string& text) { size += sizeof(std::string) + text.size(); };
  for (const auto& [key, value] : job.meta) add(key + value);
  std::ranges::for_each(job.datacenters, add);
  for (const Spread& spread : job.spreads) {
    for (const SpreadTarget& target : spread.spread_target) add(spread.attribute + target.value);
  }
  if (job.ui) add(job.ui->description);
  for (const Link& link : job.ui ? job.ui->links : std::vector<Link>{}) add(link.label + link.url);
  if (job.parameterized_job) {
    std::ranges::for_each(job.parameterized_job->meta_required, add);
    std::ranges::for_each(job.parameterized_job->meta_optional, add);
  }
  place.require(size <= kMaxCopiedSize, "",
                "each child copies what this job has outside its groups, which has a limit of {} "
                "KiB: move its meta into a group",
                kMaxCopiedSize >> 10U);
}

}  // namespace drover::model
