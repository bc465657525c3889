#include "core/cluster/disruption/budgets.h"

namespace drover::cluster {

bool Budgets::is_healthy(const Alloc& alloc, const Ledger& ledger) const {
  return alloc.slot.index < ledger.group->count && !alloc.slot.is_spare &&
         healthy_at(alloc, *ledger.group).value_or(Instant::max()) <= now_;
}

void Budgets::count(const Alloc& alloc, int sign, Ledger& ledger) const {
  if (!is_healthy(alloc, ledger)) return;
  int& in_slot = ledger.by_slot[alloc.slot.index];
  ledger.healthy += (in_slot + sign > 0 ? 1 : 0) - (in_slot > 0 ? 1 : 0);
  in_slot += sign;
}

Budgets::Ledger* Budgets::ledger_for(const Alloc& alloc) {
  const auto [entry, is_new] = ledgers_.try_emplace(alloc.slot.job);
  if (const Ref<JobRecord> job = is_new ? state_.job(alloc.slot.job) : nullptr) {
    const model::Job& spec = state_.version(job->version)->spec;
    for (const model::Group& group : spec.task_groups) {
      if (group.disruption_budget && !spec.stop)
        entry->second[group.name] = {&group,
                                     group.disruption_budget->needed_of(group.count).value_or(0), 0,
                                     std::vector<int>(group.count)};
    }
    for (const Ref<Alloc>& each :
         entry->second.empty() ? Refs<Alloc>{} : state_.allocs_of(job->serial)) {
      if (Ledger* ledger = lookup(entry->second, each->slot.group)) count(*each, 1, *ledger);
    }
  }
  return lookup(entry->second, alloc.slot.group);
}

bool Budgets::allows(const Alloc& alloc) {
  const Ledger* ledger = ledger_for(alloc);
  if (ledger == nullptr || alloc.slot.index >= ledger->group->count || alloc.slot.is_spare ||
      is_known_to_be_down(alloc, *ledger->group))
    return true;
  const int own = is_healthy(alloc, *ledger) ? 1 : 0;
  return ledger->by_slot[alloc.slot.index] > own || ledger->healthy - own >= ledger->needed;
}

void Budgets::count(const Alloc& alloc, int sign) {
  if (Ledger* ledger = ledger_for(alloc)) count(alloc, sign, *ledger);
}

}  // namespace drover::cluster
