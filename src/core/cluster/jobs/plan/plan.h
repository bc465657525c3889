#pragma once

#include <set>

#include "core/cluster/kernel/state.h"
#include "core/cluster/placement/placer.h"
#include "core/cluster/placement/want.h"

namespace drover::cluster {

struct GroupChanges {
  int place = 0;  // Whether or not there is room.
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
  Refs<Alloc> placements;               // Not yet in the state. Each names its victims.
  std::map<Uuid, model::Yield> yields;  // Those that stay beside their successors.
  std::vector<Uuid> abandoned_moves;
  std::vector<Uuid> restarts;  // Those whose turn to restart has come.
  std::set<Uuid> over_budget;  // Of those that it stops or restarts.
  std::size_t handovers = 0;   // Stops whose successors it places.
  bool awaits_health = false;
  // Promoted canaries, each with the holder of the slot that it joins, if that has one.
  std::vector<std::pair<Ref<Alloc>, Ref<Alloc>>> seatings;
  std::vector<std::pair<Uuid, bool>> verdicts;  // Whether each is healthy, for its deployment.
  std::optional<Deployment> deployment;         // If that changes.
  bool rolls_back = false;
  bool is_cut_short = false;  // By its input's limit.
  bool is_held_back = false;  // It has members to place, after its coordinator or with its gang.
  std::vector<PlacementFailure> failures;
  model::Capacity due;                // In a gang, what its members that are to be placed ask for.
  std::optional<Instant> launch;      // The time of the child that a periodic job is due to make.
  std::optional<Want> want;           // Set if there are failures.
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
  // If it is not, the plan is to be made again then.
  bool is_due(Instant moment, Instant now) {
    if (moment > now) pull_forward(look_again, moment);
    return moment <= now;
  }
};

// Hears of each wait that a plan decides on, with the allocation that it concerns, if any.
using Explain = std::function<void(Uuid alloc, model::Reason)>;

// The groups that have found no room in the passes over a job since the last one that was whole.
// They are not tried again until the others have had their turn.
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
  Instant patient_until;  // silence: nothing is lost before this.
  Instant attentive_since;
  Ref<Deployment> deployment;  // Of this version, if it has one.
  std::size_t limit;  // A plan of this size may be incomplete, and so may one that takes long.
  Explain explain{};  // Usually unset.
  // These are for a gang.
  PlanSpace* space = nullptr;
  bool holds_back = false;
  const Round* round = nullptr;
};

// Changes nothing.
Plan make_plan(const PlanInput& input, Random& random);

}  // namespace drover::cluster
