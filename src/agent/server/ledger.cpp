#include "agent/server/ledger.h"

#include <algorithm>

namespace drover::server {
namespace {

void enter_task(const model::TaskStatus& before, const model::TaskStatus& after, Ledger& ledger) {
  ledger.task_restarts += std::max(0, after.restarts - before.restarts);
  ledger.forced_kills += std::ranges::count_if(after.events, [&](const model::TaskEvent& event) {
    return event.details.contains(model::kForceKilled) &&
           std::ranges::count(before.events, event) == 0;
  });
}

void enter_alloc(const model::Alloc& before, const model::Alloc& after, Ledger& ledger) {
  if (const model::Stop* stop = after.stop(); stop != nullptr && before.stop() == nullptr) {
    ++ledger.stops[stop->cause];
    if (stop->overrode_budget) ++ledger.budget_overrides;
  }
  if (after.restart.overrode_budget && after.restart.granted != before.restart.granted)
    ++ledger.budget_overrides;
  if (after.ended() && !before.ended())
    ++ledger.outcomes[std::get<model::Ended>(after.phase).outcome];
  static const model::TaskStatus kUnreported;
  for (const model::TaskStatus& task : after.tasks) {
    const auto known = std::ranges::find(before.tasks, task.name, &model::TaskStatus::name);
    enter_task(known == before.tasks.end() ? kUnreported : *known, task, ledger);
  }
}

}  // namespace

Ledger Ledger::of(const cluster::Changes& changes) {
  static const model::Alloc kUnplaced;
  Ledger ledger;
  for (const auto& [serial, change] : changes) {
    const auto after = cluster::as<model::Alloc>(change.after);
    if (after == nullptr) continue;
    const auto before = cluster::as<model::Alloc>(change.before);
    if (before == nullptr) ++ledger.placements;
    enter_alloc(before == nullptr ? kUnplaced : *before, *after, ledger);
  }
  return ledger;
}

void Ledger::add(const Ledger& other) {
  for (const auto count : {&Ledger::placements, &Ledger::forced_kills, &Ledger::task_restarts,
                           &Ledger::budget_overrides})
    this->*count += other.*count;
  for (const auto& [cause, count] : other.stops) stops[cause] += count;
  for (const auto& [outcome, count] : other.outcomes) outcomes[outcome] += count;
}

}  // namespace drover::server
