#pragma once

#include <set>

#include "core/cluster/kernel/state.h"
#include "core/cluster/placement/placer.h"
#include "core/cluster/placement/want.h"

namespace drover::cluster {

struct GroupChanges {
  int place = 0;  // Counts placements whether or not there is room for them.
  int replace = 0;
  int in_place = 0;
  int canary = 0;
  int stop = 0;
  int migrate = 0;
  int ignore = 0;
  int preemptions = 0;
};

// What it takes to bring a job's allocations into line with its specification.
struct Plan {
  Refs<Alloc> losses;
  std::vector<std::pair<Ref<Alloc>, model::Cause>> stops;
  Refs<Alloc> in_place;
  Refs<Alloc> placements;  // Not yet in the state. Each names its victims.
  // The allocations that keep running beside their successors.
  std::map<Uuid, model::Yield> yields;
  std::vector<Uuid> abandoned_moves;
  std::vector<Uuid> restarts;  // The allocations that may now restart for a changed template.
  // The allocations that the plan stops or restarts despite their budget.
  std::set<Uuid> over_budget;
  std::size_t handovers = 0;  // The number of stops whose successors this plan places.
  bool awaits_health = false;
  // Promoted canaries, each with the holder of the slot that it joins, if that has one.
  std::vector<std::pair<Ref<Alloc>, Ref<Alloc>>> seatings;
  // Each allocation's health, as judged for its deployment.
  std::vector<std::pair<Uuid, bool>> verdicts;
  std::optional<Deployment> deployment;  // Set if the deployment changes.
  bool rolls_back = false;
  bool is_cut_short = false;  // The plan is incomplete because it reached PlanInput::limit.
  // The job has members to place, but they wait for its coordinator or its gang.
  bool is_held_back = false;
  std::vector<PlacementFailure> failures;
  model::Capacity due;            // In a gang, the resources that the members to be placed ask for.
  std::optional<Instant> launch;  // The time of the child that a periodic job is due to make.
  std::optional<Want> want;       // Set if there are failures.
  std::optional<Instant> look_again;  // When time alone will change the plan.
  std::map<std::string, GroupChanges> groups;
  std::size_t effort = 0;  // Roughly how many records and nodes it took to make.

  [[nodiscard]] std::size_t actions() const {
    return losses.size() + stops.size() + in_place.size() + placements.size() +
           abandoned_moves.size() + seatings.size() + (launch ? 1 : 0);
  }
  [[nodiscard]] std::size_t size() const {
    return actions() + restarts.size() + verdicts.size() + (deployment ? 1 : 0);
  }
  // Whether `moment` has come. If not, arranges for the job to be planned again then.
  bool is_due(Instant moment, Instant now) {
    if (moment > now) pull_forward(look_again, moment);
    return moment <= now;
  }
};

// Hears of each wait that a plan decides on, with the allocation that it concerns, if any.
using Explain = std::function<void(Uuid alloc, model::Reason)>;

// The groups that found no room since the job's last complete pass. They are not tried again until
// the other groups have been tried.
struct Round {
  std::vector<PlacementFailure> failures;
  std::optional<Want> want;
};

struct PlanSpace;

struct PlanInput {
  const State& state;
  const model::SchedulerConfig& config;
  const model::Job& spec;
  Serial job;      // 0 for a job that does not exist yet.
  Serial version;  // 0 for a specification that is only proposed.
  std::function<bool(const Slot&)> still_counts;
  Instant now;
  Instant patient_until;  // silence: no allocation is declared lost before this time.
  Instant attentive_since;
  Ref<Deployment> deployment;  // Of this version, if it has one.
  std::size_t limit;  // Planning may stop early once the plan has this size, or has taken long.
  Explain explain{};  // Usually unset.
  // These are for a gang.
  PlanSpace* space = nullptr;
  bool holds_back = false;
  const Round* round = nullptr;
};

// Changes nothing.
Plan make_plan(const PlanInput& input, Random& random);

}  // namespace drover::cluster
