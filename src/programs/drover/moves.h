#pragma once

#include <set>

#include "agent/api/types/allocs.h"
#include "agent/api/types/forecasts.h"
#include "programs/cli/session.h"

namespace drover::cli {

// Prints an answer of /v1/simulate.
void print_forecast(const types::Forecast& forecast);
// Warns of work that would be stopped and could not be placed elsewhere.
void warn_of_unplaced(const types::Forecast& forecast);

// Tells of moves as they happen, and of what holds them up. It says each thing once.
class MoveNarrator {
 public:
  explicit MoveNarrator(Session& session) : session_(session) {}

  // Allocations that had already ended when first seen are left out.
  Status follow(const std::vector<types::AllocationStub>& allocs);
  Status tell_obstacles(const std::string& kind, const std::string& id);

 private:
  Session& session_;
  std::set<std::string> watched_;
  std::set<std::string> said_;
};

}  // namespace drover::cli
