#include "cluster/jobs/plan.h"

#include "base/check.h"

namespace drover::cluster {
namespace {

struct Occupants {
  Ref<Alloc> holder;
  int leaving = 0;  // Told to stop, and not yet ended.
  Uuid latest;
};

Refs<Alloc> wanted_among(Refs<Alloc> allocs) {
  std::erase_if(allocs, [](const Ref<Alloc>& alloc) { return !alloc->wanted(); });
  return allocs;
}

class Planner {
 public:
  Planner(const PlanInput& input, Random& random)
      : in_(input),
        allocs_(input.state.allocs_of(input.job)),
        placer_(input.state, input.connected, input.spec, wanted_among(allocs_), random) {}

  Plan run() {
    for (const Ref<Alloc>& alloc : allocs_) review(alloc);
    if (in_.spec.stop) return std::move(plan_);
    for (const model::Group& group : in_.spec.task_groups) {
      plan_.groups.try_emplace(group.name);
      std::map<int, Occupants>& slots = slots_[group.name];
      const std::size_t failures_before = plan_.failures.size();
      for (int index = 0; index < group.count && !full(); ++index) {
        const Occupants* occupants = lookup(slots, index);
        fill(group, index, occupants == nullptr ? Occupants{} : *occupants,
             plan_.failures.size() > failures_before);
      }
    }
    return std::move(plan_);
  }

 private:
  [[nodiscard]] bool full() const { return plan_.size() >= in_.limit; }

  // Files the allocation under its slot, or stops it if the slot is gone.
  void review(const Ref<Alloc>& alloc) {
    const model::Group* group = in_.spec.find_group(alloc->group);
    if (!in_.spec.stop && group != nullptr && alloc->index < group->count) {
      Occupants& occupants = slots_[alloc->group][alloc->index];
      occupants.latest = alloc->id;
      if (alloc->wanted()) {
        CHECK(occupants.holder == nullptr);  // one-holder
        occupants.holder = alloc;
      } else if (!alloc->ended()) {
        ++occupants.leaving;
      }
    } else if (alloc->wanted() && !full()) {
      plan_.stops.emplace_back(alloc,
                               in_.spec.stop ? model::Cause::kJobStop : model::Cause::kScaleDown);
      ++plan_.groups[alloc->group].stop;
      placer_.vacate(*alloc);
    }
  }

  bool can_update_in_place(const Alloc& alloc, const model::Group& group) {
    const auto [same, is_new] = same_work_.try_emplace({alloc.version, group.name});
    if (is_new)
      same->second = same_work(in_.state.version(alloc.version)->spec, in_.spec, group.name);
    // Nothing is known of a node that is away, and that is no reason to stop its work.
    return same->second && (!in_.connected.contains(alloc.node) || placer_.may_stay(alloc, group));
  }

  [[nodiscard]] bool is_settled(const model::Group& group, int index) const {
    const Ref<Slot> slot = in_.state.slot(in_.job, group.name, index);
    return slot != nullptr && in_.still_settled(*slot);
  }

  void fill(const model::Group& group, int index, const Occupants& occupants, bool out_of_room) {
    GroupChanges& changes = plan_.groups[group.name];
    const Ref<Alloc>& holder = occupants.holder;
    if (holder != nullptr ? holder->version == in_.version : is_settled(group, index)) {
      ++changes.ignore;
      return;
    }
    if (holder != nullptr && can_update_in_place(*holder, group)) {
      ++changes.in_place;
      plan_.in_place.push_back(holder);
      return;
    }
    ++(holder != nullptr ? changes.replace : changes.place);
    // one-holder: a slot has room for one allocation on its way out, and one on its way in.
    if (occupants.leaving + (holder != nullptr ? 1 : 0) > 1) {
      if (holder != nullptr) stop_for_update(holder, true);
      return;
    }
    if (out_of_room && holder == nullptr) {
      ++plan_.failures.back().unplaced;
      return;
    }
    auto pick = placer_.place(group, holder.get());
    if (!pick) {  // An allocation whose successor does not fit keeps running.
      if (!out_of_room) plan_.failures.push_back(std::move(pick.error()));
      ++plan_.failures.back().unplaced;
      return;
    }
    if (holder != nullptr) stop_for_update(holder, false);
    plan_.placements.push_back({&group, index, *std::move(pick), occupants.latest});
  }

  void stop_for_update(const Ref<Alloc>& holder, bool vacate) {
    plan_.stops.emplace_back(holder, model::Cause::kUpdate);
    if (vacate) placer_.vacate(*holder);
  }

  const PlanInput& in_;
  Refs<Alloc> allocs_;
  Placer placer_;
  std::map<std::string, std::map<int, Occupants>> slots_;
  std::map<std::pair<Serial, std::string>, bool> same_work_;
  Plan plan_;
};

}  // namespace

Plan make_plan(const PlanInput& input, Random& random) { return Planner(input, random).run(); }

}  // namespace drover::cluster
