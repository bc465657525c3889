#include "core/cluster/placement/rule_results.h"

#include <limits>

#include "core/cluster/placement/memo.h"

namespace drover::cluster {

std::shared_ptr<RuleResults::Entry> RuleResults::entry_for(const model::Constraint& rule,
                                                           const Sites& sites) {
  constexpr std::size_t kMostBytes = 64U << 20U;  // Several times what the largest job needs.
  const auto key = std::tie(rule.l_target, rule.operand, rule.r_target);
  if (const std::shared_ptr<Entry>* known = lookup(entries_, key)) return *known;
  if (bytes_ > kMostBytes) *this = {};
  bytes_ +=
      (2 * (sizeof(Entry) + rule.l_target.size() + rule.r_target.size())) + (sites.size() / 8);
  return entries_.emplace(key, std::make_shared<Entry>(Entry{rule})).first->second;
}

bool RuleResults::update(Entry& entry, const Sites& sites, std::ptrdiff_t& budget) {
  while (entry.edition < sites.edition()) {
    if (budget <= 0) return false;
    std::size_t cost = sites.size() / 4;
    if (!entry.test) {
      entry.test = model::compile(entry.rule, cost);
      entry.round_began = sites.edition();
      entry.next_row = 0;
    }
    entry.holds.resize(sites.size());
    Memo<bool> results(sites, grain_of(entry.rule));
    while (entry.next_row < sites.size()) {
      const Row row = entry.next_row++;
      if (sites.edition_at(row) <= entry.edition) continue;
      entry.holds[row] =
          results.get(row, [&](const NodeRecord& record) { return entry.test(record.node, cost); });
      if (std::cmp_greater(cost, budget)) break;
    }
    budget -= static_cast<std::ptrdiff_t>(cost);
    if (entry.next_row < sites.size()) return false;
    entry.edition = entry.round_began;
    entry.test = nullptr;  // A pattern may hold megabytes.
  }
  return true;
}

bool RuleResults::prepare(const model::Constraint& rule, const Sites& sites,
                          std::ptrdiff_t& budget) {
  return update(*entry_for(rule, sites), sites, budget);
}

RuleResults::ByRow RuleResults::of(const model::Constraint& rule, const Sites& sites) {
  const std::shared_ptr<Entry> entry = entry_for(rule, sites);
  std::ptrdiff_t budget = std::numeric_limits<std::ptrdiff_t>::max();
  update(*entry, sites, budget);
  return {entry, &entry->holds};
}

}  // namespace drover::cluster
