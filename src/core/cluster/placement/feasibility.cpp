#include "core/cluster/placement/feasibility.h"

#include <algorithm>

namespace drover::cluster {
namespace {

// A pod's host path needs the operator's consent: a host volume around it, or Docker's for any.
std::string missing_volume(const std::string& name, const model::Group& group,
                           const model::Node& node) {
  const model::Volume& volume = group.volumes.at(name);
  if (volume.type == model::kEmptyDir) return "";
  const bool is_path = volume.type == model::kHostPath;
  if (const std::string forbidden = model::forbidden_volume(volume, node.host_volumes);
      !forbidden.empty())
    return fmt::format(
        "the hostPath {} reaches the host volume {}, which its submitter had no right to",
        quote(volume.source), quote(forbidden));
  const model::HostVolume* offered = is_path
                                         ? model::volume_around(volume.source, node.host_volumes)
                                         : lookup(node.host_volumes, volume.source);
  if (offered == nullptr && is_path) {
    return group.tasks[0].driver == "docker" && node.attributes.contains(model::kAllowsAnyVolume)
               ? ""
               : fmt::format("no host_volume has the hostPath {} in it", quote(volume.source));
  }
  if (offered != nullptr && (!offered->read_only || !model::is_written_to(name, group))) return "";
  return fmt::format("missing compatible host volumes: {}{}", quote(volume.source),
                     offered == nullptr ? "" : " is read-only");
}

}  // namespace

Feasibility::Feasibility(const Sites& sites, const model::Job& job, const model::Group& group,
                         Instant now, bool with_rules)
    : job_(job),
      group_(group),
      now_(now),
      rules_(with_rules ? rules_of(job, group) : std::vector<Rule>{}),
      before_rules_(sites, Grain::kBreed),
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

std::string Feasibility::missing_part(const model::Node& node) const {
  for (const model::Task& task : group_.tasks) {
    if (std::ranges::count(node.drivers, task.driver) == 0)
      return "missing drivers: " + task.driver;
    if (!task.resources.devices.empty())
      return "missing devices: " + task.resources.devices[0].name;
  }
  for (const model::Port& port : group_.ports()) {
    if (port.host_network == "default") continue;
    return fmt::format("missing host network {} for port {}", quote(port.host_network),
                       quote(port.label));
  }
  for (const auto& [name, volume] : group_.volumes) {
    if (std::string missing = missing_volume(name, group_, node); !missing.empty()) return missing;
  }
  return "";
}

std::string Feasibility::ailment_of(const model::Node& node) const {
  for (const model::Task& task : group_.tasks) {
    if (const std::string* trouble = lookup(node.conditions.ailing_drivers, task.driver))
      return fmt::format("missing drivers: {} ({})", task.driver, *trouble);
  }
  return "";
}

// A toleration that has run out admits nothing, or the newcomer would be evicted at once.
Verdict Feasibility::with_taints(Verdict verdict, const NodeRecord& record) const {
  for (const model::Taint& taint : record.taints) {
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

Verdict Feasibility::judge(const model::Node& node) const {
  using enum Verdict::Fit;
  if (job_.node_pool != "all" && job_.node_pool != node.node_pool) return {.fit = kOtherPool};
  const auto covers = [&](const std::string& pattern) {
    return model::matches_wildcard(pattern, node.datacenter);
  };
  if (std::ranges::none_of(job_.datacenters, covers)) return {.fit = kOtherDatacenter};
  if (std::string missing = missing_part(node); !missing.empty())
    return {kFiltered, std::move(missing)};
  return {.ailment = ailment_of(node)};
}

Grain Feasibility::finest_of(const std::vector<Rule>& rules) {
  Grain finest = Grain::kBreed;
  for (const Rule& rule : rules) finest = std::max(finest, grain_of(rule.constraint));
  return finest;
}

const Verdict& Feasibility::verdict_at(Row row) {
  const Verdict& before = before_rules_.get(
      row, [this](const NodeRecord& record) { return with_taints(judge(record.node), record); });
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
