#include "core/cluster/sets/gang.h"

#include <algorithm>
#include <limits>

#include "base/probe.h"
#include "core/cluster/jobs/plan/plan_space.h"

namespace drover::cluster {
namespace {

// Lower for a job that has fewer nodes to choose from, and then for one with larger members.
using Ease = std::tuple<std::size_t, std::int64_t, std::int64_t>;

// Also adds the kinds of node that suit the job to `want`.
Ease ease_of(const PlanInput& input, Want& want) {
  const Sites& sites = input.state.sites();
  Ease hardest{sites.size(), 0, 0};
  for (const model::Group& group : input.spec.task_groups) {
    Feasibility feasibility(sites, input.spec, group, input.now);
    std::size_t nodes = 0;
    for (Row row = 0; row < sites.size(); ++row) {
      if (feasibility.of(row).suits()) want.kinds[sites[row].kind] = true;
      nodes += sites[row].open && feasibility.of(row).admits() ? 1 : 0;
    }
    const model::Capacity demand = model::demand_of(group);
    hardest = std::min(hardest, {nodes, -demand.cpu, -demand.memory_mb});
  }
  return hardest;
}

// The hardest jobs to place come first, or easier ones would take the only room that suits them.
std::vector<std::pair<Ease, std::size_t>> order_of(const std::vector<PlanInput>& inputs,
                                                   Want& want) {
  std::map<std::string_view, Ease> by_kind;
  std::vector<std::pair<Ease, std::size_t>> order;
  for (const PlanInput& input : inputs) {
    const auto [entry, is_new] = by_kind.try_emplace(input.spec.job_set->replicated_job);
    if (is_new) entry->second = ease_of(input, want);
    order.emplace_back(entry->second, order.size());
  }
  std::ranges::sort(order);
  return order;
}

void hold_back(Plan& plan, const PlanInput& input, const model::Job& lacking) {
  probe<"a gang is held back, though some of it would fit">(!plan.placements.empty());
  if (input.explain && (plan.is_held_back || !plan.placements.empty() || !plan.failures.empty()))
    input.explain({},
                  {model::Reason::Code::kGang,
                   fmt::format("Its gang is placed wholly or not at all, and job {} does not fit",
                               quote(lacking.id)),
                   {},
                   {},
                   model::remedy("jobset suspend", {lacking.job_set->name}, lacking.namespace_)});
  plan.placements.clear();
  plan.yields.clear();
}

}  // namespace

std::vector<Plan> plan_gang(std::vector<PlanInput> inputs, Random& random) {
  std::vector<Plan> plans(inputs.size());
  if (inputs.empty()) return plans;
  PlanSpace space(inputs[0].state, inputs[0].now);
  const model::Job* lacking = nullptr;
  // Room on any node that suits one job may let the others move over.
  Want want{{}, std::vector<bool>(inputs[0].state.sites().kind_limit())};
  for (const auto& [ease, i] : order_of(inputs, want)) {
    PlanInput& input = inputs[i];
    input.limit = std::numeric_limits<std::size_t>::max();
    input.space = &space;
    input.holds_back = lacking != nullptr;
    plans[i] = make_plan(input, random);
    if (!plans[i].failures.empty()) lacking = &input.spec;
    if (!input.config.lets_preempt(input.spec)) want.in_all = want.in_all + plans[i].due;
  }
  for (std::size_t i = 0; lacking != nullptr && i < plans.size(); ++i) {
    hold_back(plans[i], inputs[i], *lacking);
    if (plans[i].want) plans[i].want = want;
  }
  return plans;
}

}  // namespace drover::cluster
