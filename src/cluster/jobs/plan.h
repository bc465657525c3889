#pragma once

#include "cluster/placement/placer.h"

namespace drover::cluster {

struct GroupChanges {
  int place = 0;  // Whether or not there is room.
  int replace = 0;
  int in_place = 0;
  int stop = 0;
  int ignore = 0;
};

// What it takes to bring a job's allocations into line with its specification.
struct Plan {
  struct Placement {
    const model::Group* group;
    int index;
    Placer::Pick pick;
    Uuid previous;
  };

  std::vector<std::pair<Ref<Alloc>, model::Cause>> stops;
  Refs<Alloc> in_place;
  std::vector<Placement> placements;
  std::vector<PlacementFailure> failures;
  std::map<std::string, GroupChanges> groups;

  [[nodiscard]] std::size_t size() const {
    return stops.size() + in_place.size() + placements.size();
  }
};

struct PlanInput {
  const State& state;
  const std::set<Uuid>& connected;
  const model::Job& spec;
  Serial job;      // 0 for a job that does not exist yet.
  Serial version;  // 0 for a specification that is only proposed.
  std::function<bool(const Slot&)> still_settled;
  std::size_t limit;  // A plan of this size may be incomplete.
};

// Changes nothing. The plan points into `input.spec`.
Plan make_plan(const PlanInput& input, Random& random);

}  // namespace drover::cluster
