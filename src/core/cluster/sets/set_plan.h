#pragma once

#include "core/cluster/jobs/plan/plan.h"
#include "core/cluster/sets/members.h"

namespace drover::cluster {

// What it takes to bring a set's children into line with how they have fared.
struct SetPlan {
  struct Step {
    std::size_t child;
    std::optional<model::Cause> stop{};
    bool starts = false;  // With neither `stop` nor `starts`, only the child's Part changes.
  };

  std::optional<SetRecord> record;  // Set if the set's record changes.
  std::vector<Child> children;      // With their new parts, and their stances before any start.
  std::vector<Step> steps;
  Refs<JobRecord> erasures;  // Of a deleted set, the children that have nothing left running.
  bool erases_set = false;
  bool awaits_readiness = false;
  std::optional<Instant> look_again;

  [[nodiscard]] bool acts() const {
    return record || !steps.empty() || !erasures.empty() || erases_set;
  }
};

// Changes nothing.
SetPlan plan_set(const State& state, const SetRecord& set, Instant now,
                 const Explain& explain = {});

}  // namespace drover::cluster
