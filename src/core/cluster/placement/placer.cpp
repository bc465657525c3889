#include "core/cluster/placement/placer.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "model/sets/group_rules.h"

namespace drover::cluster {
namespace {

using Tier = Ranking::Tier;

// Nomad's bin-packing score, from 0 for an empty node to 1 for a full one.
double fullness(const model::Capacity& used, const model::Capacity& usable) {
  const auto slack = [](std::int64_t taken, std::int64_t total) {
    const double free =
        1 - (static_cast<double>(taken) / static_cast<double>(std::max(total, std::int64_t{1})));
    return std::exp(free * std::numbers::ln10);
  };
  return (20 - slack(used.cpu, usable.cpu) - slack(used.memory_mb, usable.memory_mb)) / 18;
}

bool has_room(const Site& site, const model::Capacity& taken, const Demand& demand) {
  return (taken + demand.on(site.node())).fits_in(site.usable);
}

std::size_t fewest_victims(const Site& site, const Demand& demand) {
  const model::Capacity lack = site.wanted + demand.on(site.node()) - site.usable;
  std::int64_t fewest = 1;
  for (const auto amount :
       {&model::Capacity::cpu, &model::Capacity::memory_mb, &model::Capacity::disk_mb}) {
    const std::int64_t each = std::max<std::int64_t>(site.largest.*amount, 1);
    fewest = std::max(fewest, (lack.*amount + each - 1) / each);
  }
  return fewest;
}

}  // namespace

Placer::Placer(const Input& input, const Refs<Alloc>& allocs)
    : in_(input),
      demand_(input.group),
      feasibility_(input.draft.base(), input.spec, input.group, input.now),
      diversity_(input.draft.base(), input.spec, input.group),
      packs_(input.config.scheduler_algorithm == "binpack"),
      may_preempt_(input.config.lets_preempt(input.spec)) {
  effort_ = (feasibility_.count_rules() * (4 + (input.draft.base().size() / 64)));
  count_in(allocs);
}

void Placer::count_in(const Refs<Alloc>& allocs) {
  for (const Ref<Alloc>& alloc : allocs) {
    if (in_.draft.stays(*alloc)) recount(*alloc, 1);
  }
}

void Placer::turn_to(Serial job, const Refs<Alloc>& allocs) {
  for (const auto& [alloc, sign] : std::vector(counted_)) recount(*alloc, -sign);
  counted_.clear();
  in_.job = job;
  count_in(allocs);
}

void Placer::fence(std::vector<bool> barred, std::string why) {
  barred_ = std::move(barred);
  why_barred_ = std::move(why);
  ranking_.reset();
}

std::int64_t Placer::room_at(Row row, bool by_preemption) {
  if (!is_candidate(row)) return 0;
  const Site& site = in_.draft[row];
  model::Capacity free = site.usable - site.wanted;
  if (by_preemption && may_preempt_) {
    for (const Alloc* tenant : site.tenants) {
      if (in_.draft.stays(*tenant) && tenant->priority + kPriorityGap <= in_.spec.priority)
        free = free + tenant->allotment.capacity;
    }
  } else if (!in_.draft.allot(row, demand_, in_.random)) {
    return 0;
  }
  const model::Capacity each = demand_.on(site.node());
  const bool is_one_each = diversity_.keeps_apart() || demand_.excludes_itself();
  return std::clamp<std::int64_t>(
      std::min({free.cpu / std::max<std::int64_t>(each.cpu, 1), free.memory_mb / each.memory_mb,
                free.disk_mb / each.disk_mb}),
      0, is_one_each ? 1 : in_.group.count);
}

bool Placer::may_stay(const Alloc& alloc) {
  const Row row = in_.draft.base().row_of(alloc.node);
  return suits(row) && feasibility_.of(row).missing_feature.empty() &&
         diversity_.rivals(row) <= 1 &&
         diversity_.broken_by(diversity_.profile_of(row), 0) == nullptr;
}

bool Placer::is_candidate(Row row) {
  return in_.draft[row].open && !is_barred(row) && feasibility_.of(row).admits() &&
         diversity_.rivals(row) == 0 &&
         diversity_.broken_by(diversity_.profile_of(row), 1) == nullptr;
}

void Placer::recount(const Alloc& alloc, int sign) {
  if (alloc.slot.job == in_.job && alloc.yields == model::Yield::kNone) {
    diversity_.count(alloc, sign);
    if (in_.spec.job_set && in_.spec.job_set->is_gang) counted_.emplace_back(&alloc, sign);
  }
  if (ranking_) rank(in_.draft.base().row_of(alloc.node));
}

void Placer::add(const Alloc& alloc) {
  in_.draft.add(in_.draft.base().row_of(alloc.node), alloc);
  recount(alloc, 1);
}

void Placer::vacate(const Alloc& alloc) {
  in_.draft.vacate(alloc);
  recount(alloc, -1);
}

std::optional<Placer::Pick> Placer::pick(const Request& request) {
  const Alloc* replaced = request.replaced;
  if (in_.evens) home_ = in_.draft.base().row_of(replaced->node);
  if (replaced != nullptr && !request.keeps_running) in_.draft.vacate(*replaced);
  if (replaced != nullptr) recount(*replaced, -1);
  const bool may_preempt = may_preempt_ && request.may_preempt;
  std::optional<Pick> pick;
  if (request.only) {
    pick = try_node(request.only, may_preempt);
  } else {
    if (request.prefer && in_.draft.base().of(request.prefer).connected)
      pick = try_node(request.prefer, false);
    if (!pick) pick = search(request.avoid, may_preempt);
  }
  if (const std::optional<Row> home = std::exchange(home_, std::nullopt); home && ranking_)
    rank(*home);
  if (!pick && replaced != nullptr) {
    if (!request.keeps_running) in_.draft.restore(*replaced);
    recount(*replaced, 1);
  }
  // Using part of a budget changes the cost of preemption on every node.
  if (pick && std::ranges::any_of(pick->victims, [&](const Alloc* victim) {
        return in_.draft.budgets().of(*victim) != nullptr;
      }))
    ranking_.reset();
  return pick;
}

Victims Placer::victims_at(Row row) {
  return choose_victims(in_.draft, row, demand_, in_.job, in_.spec.priority);
}

std::optional<Placer::Pick> Placer::try_node(Uuid node, bool may_preempt) {
  const std::optional<Row> row = in_.draft.base().find(node);
  if (!row || !is_candidate(*row)) return std::nullopt;
  std::optional<Pick> pick = try_at(*row, false);
  return pick || !may_preempt ? pick : try_at(*row, true);
}

std::optional<Placer::Pick> Placer::try_at(Row row, bool by_preemption) {
  Victims victims = by_preemption ? victims_at(row) : Victims{};
  Victims over = over_budget(in_.draft, victims);
  effort_ += demand_.effort();
  for (const Alloc* victim : victims) in_.draft.vacate(*victim);
  if (has_room(in_.draft[row], in_.draft[row].wanted, demand_)) {
    if (Result<model::Allotment> allotment = in_.draft.allot(row, demand_, in_.random)) {
      allotment->may_burst =
          in_.config.memory_oversubscription_enabled || model::rules_of(in_.group).always_bursts;
      return Pick{row, *std::move(allotment), std::move(victims), std::move(over)};
    }
  }
  for (const Alloc* victim : victims) in_.draft.restore(*victim);
  return std::nullopt;
}

// Items, such as ports, are looked for only on the node that comes first.
std::optional<Placer::Pick> Placer::search(Uuid avoid, bool may_preempt) {
  if (!ranking_) rank_all();
  std::optional<Row> shunned;
  std::optional<Pick> pick;
  while (!pick) {
    const auto best = ranking_->best();
    effort_ += ranking_->count_heaps() * (1 + diversity_.count_properties()) / 2;
    if (shunned && (!best || best->second == Tier::kByPreemption)) {
      rank(*std::exchange(shunned, std::nullopt));
      avoid = {};
    } else if (!best) {
      if (!may_preempt || std::exchange(is_preempting_, true)) break;
      rank_all();
    } else if (const auto [row, tier] = *best;
               tier != Tier::kByPreemption && in_.draft[row].node().id == avoid) {
      ranking_->set(shunned.emplace(row), std::nullopt);
    } else if (tier == Tier::kByPreemption && !is_weighed_[row]) {
      weigh_victims(row);
    } else if (pick = try_at(row, tier == Tier::kByPreemption); !pick) {
      if (tier == Tier::kByPreemption) {
        ranking_->set(row, std::nullopt);
      } else {
        rank(row, true);
      }
    }
  }
  if (shunned) rank(*shunned);
  return pick;
}

void Placer::rank_all() {
  ranking_.emplace(in_.draft.base(), diversity_);
  is_weighed_.resize(in_.draft.base().size());
  effort_ += in_.draft.base().size() * diversity_.count_properties();
  for (Row row = 0; row < in_.draft.base().size(); ++row) rank(row);
}

void Placer::rank(Row row, bool by_preemption_only) {
  const Site& site = in_.draft[row];
  std::optional<Ranking::Score> score;
  const bool allowed =
      site.open && !is_barred(row) && feasibility_.of(row).admits() && diversity_.rivals(row) == 0;
  if (allowed && !by_preemption_only && has_room(site, site.wanted, demand_)) {
    score = score_with_room(site, row);
  } else if (allowed && is_preempting_ && !site.priorities.empty() &&
             site.priorities.begin()->first + kPriorityGap <= in_.spec.priority) {
    // Uses an upper bound on the score. Choosing victims is slow, so it waits until the node ranks
    // first.
    score =
        score_by_preemption(row, 0, site.priorities.begin()->first, fewest_victims(site, demand_));
    is_weighed_[row] = false;
  }
  ranking_->set(row, score);
}

void Placer::weigh_victims(Row row) {
  const Victims victims = victims_at(row);
  effort_ += 8 * in_.draft[row].tenants.size();
  is_weighed_[row] = true;
  ranking_->set(
      row, victims.empty()
               ? std::nullopt
               : std::optional(score_by_preemption(
                     row, over_budget(in_.draft, victims).size(),
                     std::ranges::max(victims, {}, &Alloc::priority)->priority, victims.size())));
}

// Budgets come first. Then the least important work goes, anywhere in the cluster; then the fewest
// allocations.
Ranking::Score Placer::score_by_preemption(Row row, std::size_t overrides, int priority,
                                           std::size_t victims) {
  constexpr double kPerPriority = 1e6;
  constexpr double kPerOverride = 1e9;
  const double harm = (kPerOverride * static_cast<double>(overrides)) + (kPerPriority * priority) +
                      static_cast<double>(victims);
  return {Tier::kByPreemption,
          feasibility_.of(row).affinity - harm - (in_.draft[row].connected ? 0 : kPerPriority / 2),
          1};
}

double Placer::packing_at(const Site& site) {
  auto& [used, usable, full] = last_packing_;
  if (const model::Capacity after = site.wanted + demand_.on(site.node());
      after != used || site.usable != usable)
    last_packing_ = {after, site.usable, fullness(after, site.usable)};
  return packs_ && !in_.evens ? full : 1 - full;
}

Ranking::Score Placer::score_with_room(const Site& site, Row row) {
  constexpr double kMustWait = -0.01;  // Just below any node whose room is free now.
  constexpr double kTieBreak = 1e-7;
  Ranking::Score score{feasibility_.of(row).is_discouraged ? Tier::kDiscouraged : Tier::kReady};
  if (!site.connected) score.tier = Tier::kOutOfTouch;
  const int siblings = diversity_.siblings(row);
  if (in_.evens) {
    score.add((kTieBreak * (row == home_ ? 2 : packing_at(site))) -
              (static_cast<double>(siblings) / in_.group.count));
  } else {
    score.add(has_room(site, site.held, demand_) ? packing_at(site) : kMustWait);
    if (siblings > 0) score.add(-static_cast<double>(siblings + 1) / in_.group.count);
  }
  if (feasibility_.has_affinities()) score.add(feasibility_.of(row).affinity);
  return score;
}

}  // namespace drover::cluster
