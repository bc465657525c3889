// The part of a plan that gives replicas their turns to restart.
#include "base/probe.h"
#include "core/cluster/disruption/health.h"
#include "core/cluster/jobs/plan/planner.h"
#include "model/orders.h"

namespace drover::cluster {

namespace {

// A group that has a budget and no deployments is paced by the budget alone.
model::UpdateStrategy pace_of(const model::Group& group) {
  model::UpdateStrategy pace = group.update.value_or(model::UpdateStrategy{});
  if (!group.rolls()) pace.max_parallel = std::numeric_limits<int>::max();
  if (pace.healthy_deadline <= 0s) pace.healthy_deadline = 5min;
  if (pace.progress_deadline <= 0s) pace.progress_deadline = 10min;
  return pace;
}

std::string describe_budget(const Budgets::Ledger& ledger) {
  return fmt::format("its disruption budget needs {} healthy, and has {}", ledger.needed,
                     ledger.healthy);
}

// A user's restart never overrides the budget.
std::optional<Instant> override_time(const Alloc& alloc, Instant override_at, Instant now) {
  return !alloc.restart.is_for_user && override_at > now ? std::optional(override_at)
                                                         : std::nullopt;
}

}  // namespace

// A slot keeps its turn until it is healthy again. way-out: not beyond its healthy_deadline.
bool Planner::holds_restart_turn(const Occupants& occupants, const model::UpdateStrategy& pace) {
  if (!occupants.restarted_at) return false;
  if (const Alloc* holder = occupants.holder.alloc.get()) {
    const auto moment =
        group_->rolls() ? proven_at(*holder, *group_) : healthy_at(*holder, *group_);
    if (moment && is_due(*moment)) return false;
  }
  return !is_due(*occupants.restarted_at + pace.healthy_deadline);
}

void Planner::grant_restart(const Alloc& alloc) {
  plan_.restarts.push_back(alloc.id);
  draft().budgets().count(alloc, -1);
}

void Planner::explain_restart(const Alloc& alloc, Code code, std::string_view why,
                              std::optional<Instant> until) {
  if (!in_.explain) return;
  const char* change = std::ranges::any_of(group_->tasks, model::uses_credentials)
                           ? "a changed template or token"
                           : "a changed template";
  in_.explain(alloc.id,
              {code,
               fmt::format("{} waits to restart for {}: {}",
                           model::alloc_name(in_.spec.id, alloc.slot.group, alloc.slot.index),
                           alloc.restart.is_for_user ? "a user" : change, why),
               alloc.restart.asked_at, until,
               model::remedy("alloc restart", {alloc.id.short_text()}, in_.spec.namespace_)});
}

Instant Planner::last_restart_within_budget() {
  Instant last{};
  for (const auto& [key, occupants] : slots_[group_->name]) {
    const Alloc* holder = occupants.holder.alloc.get();
    if (holder == nullptr) continue;
    // Schedules a pass for when the budget gains slack.
    if (group_->disruption_budget) is_healthy(*holder);
    if (!holder->restart.overrode_budget) last = std::max(last, holder->restart.granted_at);
  }
  return last;
}

void Planner::plan_restarts() {
  Refs<Alloc>* waiting = lookup(awaiting_restart_, group_->name);
  if (waiting == nullptr) return;
  std::ranges::sort(*waiting, {}, [](const Ref<Alloc>& each) {
    return std::pair(each->restart.asked_at, each->serial);
  });
  plan_.awaits_health = true;
  const model::UpdateStrategy pace = pace_of(*group_);
  std::set<const Occupants*> in_turn;
  for (const auto& [key, occupants] : slots_[group_->name]) {
    if (holds_restart_turn(occupants, pace)) in_turn.insert(&occupants);
  }
  const Instant last_progress = last_restart_within_budget();
  bool is_first_in_line = true;
  for (const Ref<Alloc>& alloc : *waiting) {
    // An allocation that this plan changes in another way is left to the next plan.
    if (full() || alloc->unknown_since || !draft().stays(*alloc) ||
        std::ranges::count(plan_.in_place, alloc) > 0)
      continue;
    const Occupants* seat = &occupants_of(alloc->slot);
    // way-out: a turn covers only one restart while another replica waits. Otherwise a value that
    // keeps changing would never reach the other replicas.
    const std::size_t others = in_turn.size() - (is_first_in_line ? in_turn.count(seat) : 0);
    // way-out: a budget that never has slack must not keep an old secret in use for ever.
    const Instant override_at =
        std::max(alloc->restart.asked_at, last_progress) + pace.progress_deadline;
    const bool is_for_user = alloc->restart.is_for_user;
    if (alloc->slot.is_spare || !up_since(*alloc)) {
      grant_restart(*alloc);  // The allocation is not serving, and the change may fix it.
    } else if (!is_for_user && std::cmp_greater_equal(others, pace.max_parallel)) {
      probe<"a restart waits its turn">();
      is_first_in_line = false;
      explain_restart(
          *alloc, Code::kUnhealthy,
          fmt::format("update.max_parallel is {}, and as many others are not yet healthy again",
                      pace.max_parallel));
    } else if (const bool has_slack = draft().budgets().allows(*alloc);
               has_slack || (!is_for_user && is_due(override_at) && others == 0)) {
      if (!has_slack) plan_.over_budget.insert(alloc->id);
      grant_restart(*alloc);
      in_turn.insert(seat);
    } else {
      is_first_in_line = false;
      explain_restart(*alloc, Code::kBudget, describe_budget(*draft().budgets().of(*alloc)),
                      override_time(*alloc, override_at, in_.now));
    }
  }
}

}  // namespace drover::cluster
