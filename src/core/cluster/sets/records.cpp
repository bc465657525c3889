#include "core/cluster/sets/records.h"

#include <algorithm>

#include "base/ordering.h"

namespace drover::cluster {

bool SetRecord::has_condition(std::string_view type) const {
  const auto found = std::ranges::find(conditions, type, &SetCondition::type);
  return found != conditions.end() && found->holds;
}

std::string_view SetRecord::state() const {
  if (deleted_at) return "deleted";
  if (verdict) return verdict->has_succeeded ? "completed" : "failed";
  if (is_suspended) return "suspended";
  return has_condition("RestartingJobSet") ? "restarting" : "running";
}

void SetRecord::note(SetEvent event) {
  constexpr std::size_t kEventsKept = 30;
  keep_latest(events, kEventsKept, std::move(event));
}

bool SetRecord::put_condition(SetCondition condition) {
  const auto old = std::ranges::find(conditions, condition.type, &SetCondition::type);
  const bool held = old != conditions.end() && old->holds;
  if (held == condition.holds && (!held || old->reason == condition.reason)) return false;
  note({condition.since, condition.reason, condition.message});
  if (old != conditions.end()) conditions.erase(old);
  conditions.push_back(std::move(condition));
  return true;
}

}  // namespace drover::cluster
