#pragma once

#include <cstdint>
#include <map>

#include "core/cluster/kernel/state.h"

namespace drover::server {

// Counts of what has happened to allocations.
struct Ledger {
  std::int64_t placements = 0;
  std::int64_t forced_kills = 0;
  std::int64_t task_restarts = 0;
  std::int64_t budget_overrides = 0;
  std::map<model::Cause, std::int64_t> stops;
  std::map<model::Outcome, std::int64_t> outcomes;

  static Ledger of(const cluster::Changes& changes);
  void add(const Ledger& other);
};

}  // namespace drover::server
