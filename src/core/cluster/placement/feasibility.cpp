#include "core/cluster/placement/feasibility.h"

#include <algorithm>

#include "core/resources/demand.h"
#include "formats/job_changes.h"

namespace drover::cluster {

Feasibility::Feasibility(const Sites& sites, const model::Job& job, const model::Group& group,
                         Instant now, bool with_rules)
    : sites_(sites),
      job_(job),
      group_(group),
      now_(now),
      features_(formats::features_needed(job, group)),
      rules_(with_rules ? rules_of(job, group) : std::vector<Rule>{}),
      before_rules_(sites, Grain::kClass),
      verdicts_(sites, finest_of(rules_)) {
  for (Rule& rule : rules_) {
    rule.holds = sites.rule_results().of(rule.constraint, sites);
    total_weight_ += std::abs(rule.weight);
  }
}

std::vector<Feasibility::Rule> Feasibility::rules_of(const model::Job& job,
                                                     const model::Group& group) {
  std::vector<Rule> rules;
  const auto add = [&](const auto& owner) {
    for (const model::Constraint& constraint : owner.constraints)
      rules.push_back({constraint, 0, {}});
    for (const model::Affinity& affinity : owner.affinities)
      rules.push_back({affinity.rule(), affinity.weight, {}});
  };
  add(job);
  add(group);
  std::ranges::for_each(group.tasks, add);
  return rules;
}

std::string Feasibility::missing_part(const NodeClass& node) const {
  for (const model::Task& task : group_.tasks) {
    if (std::ranges::count(node.drivers, task.driver) == 0)
      return "missing drivers: " + task.driver;
  }
  return resources::missing(group_, node);
}

std::string Feasibility::ailment_of(const NodeClass& node) const {
  for (const model::Task& task : group_.tasks) {
    if (const std::string* trouble = lookup(node.ailing_drivers, task.driver))
      return fmt::format("missing drivers: {} ({})", task.driver, *trouble);
  }
  return resources::network_trouble(group_, node);
}

std::string_view Feasibility::missing_feature(const NodeClass& node) const {
  for (const std::string_view feature : features_) {
    if (std::ranges::count(node.features, feature) == 0) return feature;
  }
  return "";
}

// A toleration that has run out admits nothing, or the newcomer would be evicted at once.
Verdict Feasibility::with_taints(Verdict verdict, const NodeClass& node) const {
  for (const model::Taint& taint : node.taints) {
    const std::optional<Instant> until = model::tolerated_until(taint, group_.tolerations);
    if (!until || (*until > now_ && *until > taint.time_added)) continue;
    if (taint.effect == model::kPreferNoSchedule) {
      verdict.is_discouraged = true;
    } else if (verdict.repelled_by.empty()) {
      verdict.repelled_by = taint.text();
    }
  }
  return verdict;
}

Verdict Feasibility::judge(const NodeClass& node) const {
  using enum Verdict::Fit;
  if (job_.node_pool != "all" && job_.node_pool != node.node_pool) return {.fit = kOtherPool};
  const auto covers = [&](const std::string& pattern) {
    return model::matches_wildcard(pattern, node.datacenter);
  };
  if (std::ranges::none_of(job_.datacenters, covers)) return {.fit = kOtherDatacenter};
  if (std::string missing = missing_part(node); !missing.empty())
    return {kFiltered, std::move(missing)};
  return {.unhealthy_because = ailment_of(node), .missing_feature = missing_feature(node)};
}

Grain Feasibility::finest_of(const std::vector<Rule>& rules) {
  Grain finest = Grain::kClass;
  for (const Rule& rule : rules) finest = std::max(finest, grain_of(rule.constraint));
  return finest;
}

const Verdict& Feasibility::verdict_at(Row row) {
  const Verdict& before = before_rules_.get(row, [&](const NodeRecord&) {
    return with_taints(judge(sites_.class_at(row)), sites_.class_at(row));
  });
  if (rules_.empty() || before.fit > Verdict::Fit::kFiltered) return before;
  int weight = 0;
  const Rule* broken = nullptr;
  for (auto rule = rules_.begin(); rule != rules_.end() && broken == nullptr; ++rule) {
    const bool holds = (*rule->holds)[row];
    if (holds) weight += rule->weight;
    if (!holds && rule->weight == 0) broken = &*rule;
  }
  const auto [entry, is_new] = after_rules_.try_emplace({&before, broken, weight}, before);
  Verdict& verdict = entry->second;
  if (is_new && broken != nullptr)
    verdict = {Verdict::Fit::kFiltered, abbreviate(model::to_text(broken->constraint), 512), 0,
               before.repelled_by, before.is_discouraged};
  if (is_new && verdict.suits())
    verdict.affinity = static_cast<double>(weight) / std::max(total_weight_, 1);
  return verdict;
}

bool prepare_rules(const Sites& sites, const model::Job& job) {
  std::ptrdiff_t budget = 2'000'000;
  const auto prepare = [&](const model::Constraint& rule) {
    return sites.rule_results().prepare(rule, sites, budget);
  };
  const auto prepare_all = [&](const auto& owner) {
    return std::ranges::all_of(owner.constraints, prepare) &&
           std::ranges::all_of(owner.affinities, prepare, &model::Affinity::rule);
  };
  return prepare_all(job) && std::ranges::all_of(job.task_groups, [&](const model::Group& group) {
           return prepare_all(group) && std::ranges::all_of(group.tasks, prepare_all);
         });
}

}  // namespace drover::cluster
