#pragma once

#include <memory_resource>

#include "cluster/disruption/departures.h"
#include "cluster/jobs/plan.h"

namespace drover::cluster {

// Makes one plan. Only for make_plan().
class Planner {
 public:
  Planner(const PlanInput& input, Random& random)
      : in_(input), random_(random), allocs_(input.state.allocs_of(input.job)) {}

  Plan run();

 private:
  struct Occupant {
    Ref<Alloc> alloc;
    Departure departure = Departure::kNone;

    [[nodiscard]] bool must_move() const {
      return departure == Departure::kDrain || departure == Departure::kRebalance;
    }
    [[nodiscard]] model::Cause cause() const {
      return departure == Departure::kDrain ? model::Cause::kDrain : model::Cause::kRebalance;
    }
  };
  struct Occupants {
    Occupant holder;
    Occupant original;  // The older, while the slot has two.
    int leaving = 0;    // Told to stop, and not yet ended.
    const Alloc* last_leaving = nullptr;
    Uuid latest;
    Ref<Slot> slot;
  };
  using GroupSlots = std::pmr::map<std::pair<int, Uuid>, Occupants>;
  struct Succession {  // How a new allocation follows the holder.
    model::Cause cause = model::Cause::kUpdate;
    model::Yield yield = model::Yield::kNone;  // With none, the holder is stopped.
    Uuid only{};
  };

  // plan.cpp
  [[nodiscard]] bool full() const { return plan_.size() >= in_.limit; }
  bool is_due(Instant moment) { return plan_.is_due(moment, in_.now); }
  Occupants& occupants_of(const SlotKey& key);
  Draft& draft();
  Placer& placer();
  void review(const Ref<Alloc>& alloc);
  void dismiss(const Ref<Alloc>& alloc, model::Cause cause);
  void plan_group(const model::Group& group);
  void fill_each_index();
  void fill_each_node();
  void note_failure(const std::function<bool(Row)>& settled);
  bool can_update_in_place(const Alloc& alloc);
  bool may_add(const Occupants& occupants, int most_leaving, Uuid about);
  void fill(int index, Uuid node, const Occupants& occupants);
  void stop(const Ref<Alloc>& holder, model::Cause cause);
  bool place(int index, Uuid node, const Occupants& occupants, const Succession& how);

  // moves.cpp
  bool move(int index, const Occupants& occupants);  // False if it leaves the holder alone for now.
  void settle_pair(const Occupants& occupants);
  bool takes_turn(const Alloc& mover);
  bool is_unsettled(const Occupants& occupants);
  bool is_healthy(const Alloc& alloc);
  [[nodiscard]] bool keeps_original(const Alloc& original, const Alloc& stand_in);
  void explain_move(const Alloc& mover, model::Reason::Code code, std::string_view what,
                    std::optional<Instant> until = {});
  void explain_budget(const Alloc& mover, std::string_view awaited,
                      std::optional<Instant> until = {});

  const PlanInput& in_;
  Random& random_;
  Refs<Alloc> allocs_;
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::map<std::string, GroupSlots> slots_{&arena_};
  std::map<std::pair<Serial, const model::Group*>, bool> same_work_;
  std::optional<Draft> draft_;
  Plan plan_;

  // Of the group in hand.
  const model::Group* group_ = nullptr;
  GroupChanges* changes_ = nullptr;
  std::optional<Placer> placer_;
  std::vector<Uuid> unplaced_;       // The node of each, in a system job.
  const Alloc* outdated_ = nullptr;  // One whose update does not fit.
  bool successor_waits_ = false;
  std::optional<int> turns_left_;  // Of `migrate.max_parallel`.
};

}  // namespace drover::cluster
