#pragma once

#include <list>
#include <memory_resource>

#include "core/cluster/disruption/departures.h"
#include "core/cluster/jobs/plan/plan.h"
#include "core/cluster/jobs/plan/plan_space.h"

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
    Occupant original;  // The older allocation, while the slot has two.
    int leaving = 0;    // Told to stop, and not yet ended.
    const Alloc* last_leaving = nullptr;
    Uuid latest;
    // The last version that ran in the slot, unless the slot was given up since.
    Serial last_version = 0;
    Ref<Slot> slot;
    std::optional<Instant> restarted_at;  // When the slot last had a turn to restart.
    bool takes_canary = false;
  };
  using GroupSlots = std::pmr::map<std::pair<int, Uuid>, Occupants>;
  struct SlotPlan {
    int index;
    Uuid node;  // Set only in a system job.
    const Occupants* occupants;
  };
  struct Target {  // The version that slots are being filled with.
    Serial version = 0;
    const model::Job* spec = nullptr;
    const model::Group* group = nullptr;
  };
  struct Likeness {  // Which parts of a version equal the target's.
    bool work = false;
    bool checks = false;
  };
  struct Succession {  // How a new allocation follows the holder.
    model::Cause cause = model::Cause::kUpdate;
    model::Yield yield = model::Yield::kNone;  // With kNone, the holder is stopped.
    Uuid only{};
  };

  // plan.cpp
  [[nodiscard]] bool full() const { return plan_.size() >= in_.limit || is_spent(); }
  [[nodiscard]] bool is_spent() const;
  bool is_due(Instant moment) { return plan_.is_due(moment, in_.now); }
  Occupants& occupants_of(const SlotKey& key);
  PlanSpace& space();
  Draft& draft() { return space().draft; }
  Placer& placer();
  void review(const Ref<Alloc>& alloc);
  void file(const Ref<Alloc>& alloc, Departure departure);
  void dismiss(const Ref<Alloc>& alloc, model::Cause cause);
  void plan_group(const model::Group& group);
  void fill_slots();
  void fill_each_index();
  void fill_each_node();
  void fill_node(Row row, const SlotPlan& seat);
  void note_unplaced();
  Likeness likeness_of(const Alloc& alloc);
  bool can_update_in_place(const Alloc& alloc);
  bool may_add(const Occupants& occupants, int most_leaving, Uuid about);
  void fill(const SlotPlan& seat);
  void stop(const Ref<Alloc>& holder, model::Cause cause);
  bool place(const SlotPlan& seat, const Succession& how);

  // updates.cpp
  void aim_at(Serial version);
  [[nodiscard]] const Rollout* active_rollout(std::string_view group) const;
  [[nodiscard]] Serial version_for(const Occupants& occupants) const;
  void plan_held_group();
  void seat_canaries();
  bool is_condemned(const Occupants& occupants);
  [[nodiscard]] bool has_yet_to_join(const Alloc& alloc) const;
  void keep(const SlotPlan& seat);
  void note_resting(const SlotPlan& seat);
  void bring_up_to_date(const SlotPlan& seat);
  bool is_proven(const Alloc& alloc);
  void roll(int most);
  bool can_spare(const Alloc& alloc);
  void update(const SlotPlan& seat);
  void settle_update(const Occupants& occupants);

  // restarts.cpp
  void plan_restarts();
  bool holds_restart_turn(const Occupants& occupants, const model::UpdateStrategy& pace);
  Instant last_restart_within_budget();

  void grant_restart(const Alloc& alloc);
  void explain_restart(const Alloc& alloc, model::Reason::Code code, std::string_view why,
                       std::optional<Instant> until = {});

  // membership.cpp
  void count_turns();
  bool may_start_member();
  void fence_in(Placer& placer);

  // moves.cpp
  bool move(const SlotPlan& seat);  // False if it leaves the holder alone for now.
  void settle_pair(const SlotPlan& seat);
  bool update_successor(const SlotPlan& seat);
  void settle_return(const Occupants& occupants);
  bool takes_turn(const Alloc& mover);
  int pace_for_notices();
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
  std::pmr::map<std::string, GroupSlots> spares_{&arena_};
  std::map<std::pair<Serial, const model::Group*>, Likeness> likenesses_;
  std::optional<PlanSpace> own_space_;
  // Caches the coordinator's job that this job waits for.
  std::optional<Ref<JobRecord>> coordinator_;
  Counts slot_counts_;                                   // By group.
  std::map<std::string, Refs<Alloc>> awaiting_restart_;  // By group.
  std::vector<std::pair<Uuid, Row>> nodes_in_order_;     // For a system job.
  Plan plan_;
  bool has_new_failure_ = false;

  // These describe the group being planned, in the job's current version.
  const model::Group* group_ = nullptr;
  GroupChanges* changes_ = nullptr;
  bool is_held_ = false;
  bool in_spares_ = false;
  int slots_seen_ = 0;
  std::vector<SlotPlan> resting_;  // The slots whose holders stay and run the current version.
  std::vector<SlotPlan> due_for_update_;
  bool has_a_node_ = false;
  std::optional<int> turns_left_;  // How many more moves `migrate.max_parallel` allows.
  int starts_left_ = 0;            // How many more starts a Job's `parallelism` allows.
  bool has_refused_start_ = false;

  // These describe the version being placed.
  Target target_;
  std::list<model::Group> old_groups_;  // For the targets that are not the job's version.
  Placer* placer_ = nullptr;
  std::vector<Uuid> unplaced_;       // The node of each failed placement, in a system job.
  const Alloc* outdated_ = nullptr;  // An allocation whose update does not fit.
  bool successor_waits_ = false;
  // The group's failure from an earlier pass of this round.
  const PlacementFailure* known_failure_ = nullptr;
};

}  // namespace drover::cluster
