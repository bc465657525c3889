#include "core/cluster/sets/policy.h"

#include <re2/re2.h>

#include <algorithm>
#include <list>

namespace drover::cluster {
namespace {

using enum model::FailureAction;

bool covers(const Strings& list, const std::string& item) {
  return list.empty() || std::ranges::count(list, item) > 0;
}

// Moves the children that the rule matches from `failed` to `blames`.
void apply_rule(const model::FailureRule& rule, std::vector<Child*>& failed,
                std::vector<Blame>& blames) {
  if (failed.empty()) return;
  const std::list<RE2> patterns(rule.message_patterns.begin(), rule.message_patterns.end());
  std::erase_if(failed, [&](Child* child) {
    const Ruling& ruling = *child->part.ruling;
    const auto is_found = [&](const RE2& each) { return RE2::PartialMatch(ruling.message, each); };
    const bool matches = covers(rule.reasons, ruling.reason) &&
                         covers(rule.targets, child->kind->name) &&
                         (patterns.empty() || std::ranges::any_of(patterns, is_found));
    if (matches) blames.push_back({child, rule.action, rule.name});
    return matches;
  });
}

}  // namespace

std::vector<Blame> assign_blame(const model::JobSet& set, std::vector<Child>& children) {
  std::vector<Child*> failed;
  for (Child& child : children) {
    if (child.stance == ChildState::kFailed) failed.push_back(&child);
  }
  std::ranges::sort(failed, {},
                    [](Child* child) { return std::pair(child->part.ruling->at, child); });
  std::vector<Blame> blames;
  apply_rule({"", kFailJobSet, {std::string(kStoppedByUser)}}, failed, blames);
  if (set.failure_policy) {
    for (const model::FailureRule& rule : set.failure_policy->rules)
      apply_rule(rule, failed, blames);
  }
  apply_rule({"", set.failure_policy ? kRestartJobSet : kFailJobSet}, failed, blames);
  return blames;
}

bool has_succeeded(const model::JobSet& set, const std::vector<Child>& children) {
  std::size_t targets = 0;
  std::size_t targets_done = 0;
  std::size_t done = 0;
  for (const Child& child : children) {
    const bool is_target = covers(set.success_targets, child.kind->name);
    targets += is_target ? 1 : 0;
    if (child.stance != ChildState::kSucceeded) continue;
    targets_done += is_target ? 1 : 0;
    ++done;
  }
  // way-out: targets with no replicas could otherwise keep a finished set waiting.
  return done == children.size() || (done > 0 && targets_done >= (set.needs_any ? 1 : targets));
}

void charge_restart(Restarts& restarts, bool counts_towards_max, Instant began, Instant now) {
  constexpr Duration kFirst = 1s;
  constexpr Duration kLongest = 5min;
  constexpr Duration kRanWell = 10min;
  ++restarts.count;
  restarts.charged += counts_towards_max ? 1 : 0;
  restarts.delay =
      now - began > kRanWell ? kFirst : std::clamp(restarts.delay * 2, kFirst, kLongest);
  restarts.not_before = now + restarts.delay;
}

}  // namespace drover::cluster
