#pragma once

#include <utility>

#include "core/cluster/jobs/records.h"
#include "core/cluster/placement/feasibility.h"
#include "core/cluster/placement/preemption.h"
#include "core/cluster/placement/ranking.h"
#include "core/cluster/placement/want.h"
#include "model/settings.h"

namespace drover::cluster {

// Chooses nodes, items and victims for one group's allocations. It changes only the draft,
// so a dry run and a real pass are the same code.
class Placer {
 public:
  struct Input {
    Draft& draft;
    Random& random;
    const model::SchedulerConfig& config;
    const model::Job& spec;
    const model::Group& group;
    Serial job;
    Instant now;
    // Set for a rebalance: packing is ignored, and a tie goes to the replaced allocation's node.
    bool evens = false;
  };
  struct Request {
    const Alloc* replaced = nullptr;  // Vacated only if its successor finds a place.
    Uuid only;                        // The one node to try, in a system job.
    Uuid avoid;                       // To be used only if no other has room.
    bool keeps_running =
        false;  // `replaced` gives up its place among its siblings, but not its room.
    bool may_preempt = true;
    Uuid prefer{};  // To be used if it has room, whatever its score.
  };
  struct Pick {
    Row row;
    model::Allotment allotment;
    Victims victims;
    Victims over_budget;
  };

  // `allocs` are all of the job's, with those that the draft adds.
  Placer(const Input& input, const Refs<Alloc>& allocs);
  Placer(const Placer&) = delete;
  Placer& operator=(const Placer&) = delete;

  // Reuses the placer for another job that has the identical group.
  void turn_to(Serial job, const Refs<Alloc>& allocs);
  // Forbids new placements on the rows that are `barred`. An empty vector bars none.
  void fence(std::vector<bool> barred, std::string why);
  [[nodiscard]] bool is_fenced() const { return !barred_.empty(); }
  // Roughly how many more allocations fit on the node.
  std::int64_t room_at(Row row, bool by_preemption);

  bool suits(Row row) { return feasibility_.of(row).suits(); }
  // Whether the allocation's node is still a right place for it under the job as it is now.
  bool may_stay(const Alloc& alloc);
  const Verdict& verdict_on(Uuid node) { return feasibility_.of(in_.draft.base().row_of(node)); }
  // What the node has too little of even when it is empty; nothing if it is large enough.
  [[nodiscard]] std::string_view outgrows(Row row) const {
    return demand_.on(in_.draft[row].node()).excess_over(in_.draft[row].usable);
  }
  // Whether one more allocation could go on the node, if it had room.
  bool is_candidate(Row row);

  // Vacates what the pick displaces. Follow a success with add().
  std::optional<Pick> pick(const Request& request);
  void add(const Alloc& alloc);
  void vacate(const Alloc& alloc);

  // About how many records and nodes it has looked at since the last call.
  std::size_t take_effort() { return std::exchange(effort_, 0); }

  // explanation.cpp. `settled` says which nodes need nothing more, in a system job.
  PlacementFailure explain(const std::function<bool(Row)>& settled);
  // Widens `want` to cover this group. `replaces` says that some waiting placement would free the
  // room of the allocation that it replaces.
  void describe_want(std::optional<Want>& want, bool replaces);

 private:
  struct Objection;

  Victims victims_at(Row row);
  double packing_at(const Site& site);
  std::optional<Pick> try_node(Uuid node, bool may_preempt);
  std::optional<Pick> try_at(Row row, bool by_preemption);
  std::optional<Pick> search(Uuid avoid, bool may_preempt);
  void rank_all();
  void rank(Row row, bool by_preemption_only = false);
  void weigh_victims(Row row);
  Ranking::Score score_by_preemption(Row row, std::size_t overrides, int priority,
                                     std::size_t victims);
  Ranking::Score score_with_room(const Site& site, Row row);
  [[nodiscard]] bool is_barred(Row row) const { return is_fenced() && barred_[row]; }
  void count_in(const Refs<Alloc>& allocs);
  void recount(const Alloc& alloc, int sign);
  Objection objection_to(Row row);
  [[nodiscard]] std::string in_words(Row row, const Objection& objection) const;

  Input in_;
  Demand demand_;
  Feasibility feasibility_;
  Diversity diversity_;
  std::optional<Ranking> ranking_;  // Made at the first search.
  std::vector<bool> is_weighed_;    // Whether a row's rank by preemption is exact.
  std::optional<Row> home_;
  // In a gang, the allocations that have been counted in `diversity_`.
  std::vector<std::pair<const Alloc*, int>> counted_;
  std::vector<bool> barred_;
  std::string why_barred_;
  // Caches the last packing score, since many nodes are equally full.
  std::tuple<model::Capacity, model::Capacity, double> last_packing_{};
  std::size_t effort_ = 0;
  bool packs_;
  bool may_preempt_;
  bool is_preempting_ = false;  // Victims are weighed only once free room has run out.
};

}  // namespace drover::cluster
