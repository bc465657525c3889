#pragma once

#include "base/result.h"
#include "cluster/state/state.h"

namespace drover::cluster {

// Chooses nodes and ports for one job's allocations. It works on its own copy of the nodes' loads
// and changes no state, so a dry run and a real pass are the same code.
class Placer {
 public:
  struct Pick {
    Uuid node;
    std::vector<model::Port> ports;
  };

  // `holders` are the job's wanted allocations.
  Placer(const State& state, const std::set<Uuid>& connected, const model::Job& job,
         const Refs<Alloc>& holders, Random& random);

  // Counts the room of an allocation that is being told to stop as open to a newcomer, which its
  // node will start after the exit.
  void vacate(const Alloc& alloc);

  // Takes room for one allocation. `replaced` is vacated only if its successor finds a place.
  tl::expected<Pick, PlacementFailure> place(const model::Group& group, const Alloc* replaced);

  // Whether the allocation's node is still a right place for it under the job as it is now.
  bool may_stay(const Alloc& alloc, const model::Group& group);

 private:
  struct Candidate {
    Ref<NodeRecord> record;
    NodeLoad load;
    Counts own;  // The job's wanted allocations here, by group.
    std::map<std::string, std::string> broken_rules;  // By group, as they are first needed.
  };

  Candidate* find(Uuid node);
  const std::string& broken_rule_on(Candidate& candidate, const model::Group& group) const;
  [[nodiscard]] int rivals(const Candidate& candidate, const model::Group& group) const;
  Result<std::vector<model::Port>> assign_ports(const Candidate& candidate,
                                                const model::Group& group);
  std::optional<Pick> best_pick(const model::Group& group, PlacementFailure& failure);

  const model::Job& job_;
  Random& random_;
  int nodes_in_pool_ = 0;
  std::vector<Candidate> candidates_;  // In id order.
};

}  // namespace drover::cluster
