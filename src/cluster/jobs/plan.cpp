#include "cluster/jobs/plan.h"

#include <algorithm>

#include "base/check.h"
#include "base/probe.h"
#include "cluster/jobs/reasons.h"

namespace drover::cluster {
namespace {

using model::Cause;

struct Occupants {
  Ref<Alloc> holder;
  int leaving = 0;  // Told to stop, and not yet ended.
  const Alloc* last_leaving = nullptr;
  Uuid latest;
  Ref<Slot> slot;
};
using GroupSlots = std::map<std::pair<int, Uuid>, Occupants>;

// When an allocation on a node that is down stops being unknown. way-out: one that was told to
// stop needs no answer from its node, and is given only the time that the stop could take.
Instant loss_time(const Alloc& alloc, Instant unknown_since) {
  const model::Stop* stop = alloc.stop();
  return stop == nullptr ? unknown_since : std::max(unknown_since, stop->deadline);
}

class Planner {
 public:
  Planner(const PlanInput& input, Random& random)
      : in_(input), random_(random), allocs_(input.state.allocs_of(input.job)) {}

  Plan run() {
    plan_.effort = allocs_.size();
    for (const Ref<Alloc>& alloc : allocs_) review(alloc);
    if (in_.spec.stop) return std::move(plan_);
    for (const Ref<Slot>& slot : in_.state.slots_of(in_.job)) {
      if (in_.still_counts(*slot)) occupants_of(slot->key).slot = slot;
    }
    for (const model::Group& group : in_.spec.task_groups) {
      if (!full()) plan_group(group);
    }
    return std::move(plan_);
  }

 private:
  [[nodiscard]] bool full() const { return plan_.size() >= in_.limit; }

  Occupants& occupants_of(const SlotKey& key) {
    GroupSlots& slots = slots_[key.group];
    return slots.try_emplace(slots.end(), {key.index, key.node})->second;
  }

  // Neither is made for a job that needs nothing.
  Draft& draft() { return draft_ ? *draft_ : draft_.emplace(in_.state.sites()); }
  Placer& placer() {
    if (placer_) return *placer_;
    plan_.effort += in_.state.sites().size() + allocs_.size();
    return placer_.emplace(Placer::Input{draft(), random_, in_.config, in_.spec, *group_, in_.job},
                           allocs_);
  }

  // Files the allocation under its slot, unless it is lost or its slot is gone.
  void review(const Ref<Alloc>& alloc) {
    const bool is_lost = is_lost_by_now(*alloc);
    if (is_lost && !full()) {
      plan_.losses.push_back(alloc);
      if (alloc->wanted()) draft().vacate(*alloc);
    }
    const model::Group* group = in_.spec.find_group(alloc->slot.group);
    if (!in_.spec.stop && group != nullptr && alloc->slot.index < group->count) {
      Occupants& occupants = occupants_of(alloc->slot);
      occupants.latest = alloc->id;
      if (is_lost || alloc->ended()) return;
      CHECK(!alloc->wanted() || occupants.holder == nullptr);  // one-holder
      if (alloc->wanted()) occupants.holder = alloc;
      if (alloc->wanted()) return;
      ++occupants.leaving;
      occupants.last_leaving = alloc.get();
    } else if (alloc->wanted() && !is_lost && !full()) {
      plan_.stops.emplace_back(alloc, in_.spec.stop ? Cause::kJobStop : Cause::kScaleDown);
      ++plan_.groups[alloc->slot.group].stop;
      if (!in_.spec.stop) draft().vacate(*alloc);
    }
  }

  bool is_lost_by_now(const Alloc& alloc) {
    if (!alloc.unknown_since) return false;
    const Instant lost_at = std::max(loss_time(alloc, *alloc.unknown_since), in_.patient_until);
    if (is_due(lost_at)) return true;
    if (in_.explain) in_.explain(alloc.id, awaits_loss(in_.state, alloc, lost_at));
    return false;
  }

  bool is_due(Instant moment) {
    if (moment > in_.now) pull_forward(plan_.look_again, moment);
    return moment <= in_.now;
  }

  void plan_group(const model::Group& group) {
    group_ = &group;
    changes_ = &plan_.groups[group.name];
    placer_.reset();
    unplaced_.clear();
    outdated_ = nullptr;
    if (in_.spec.is_system()) {
      if (group.count > 0) fill_each_node();
    } else {
      fill_each_index();
    }
  }

  void fill_each_index() {
    GroupSlots& slots = slots_[group_->name];
    auto next = slots.begin();
    const Occupants vacant;
    for (int index = 0; index < group_->count && !full(); ++index) {
      const bool is_known = next != slots.end() && next->first.first == index;
      fill(index, {}, is_known ? (next++)->second : vacant);
    }
    if (!unplaced_.empty() && !full()) note_failure([](Row) { return false; });
  }

  void fill_each_node() {
    GroupSlots& slots = slots_[group_->name];
    const Sites& sites = in_.state.sites();
    bool has_a_node = false;
    in_.state.scan_nodes({}, [&](const Ref<NodeRecord>& record) {
      const Row row = sites.row_of(record->node.id);
      const Occupants& occupants = slots[{0, record->node.id}];
      if (occupants.holder != nullptr && !placer().suits(row)) {
        ++changes_->stop;
        stop(occupants.holder, Cause::kNodeUnsuited);
      } else if (occupants.holder != nullptr || occupants.slot != nullptr ||
                 placer().is_candidate(row)) {
        has_a_node = true;
        fill(0, record->node.id, occupants);
      }

      return !full();
    });
    if (full() || (has_a_node && unplaced_.empty())) return;
    // A node that does not suit is no failure, unless none does.
    note_failure([&](Row row) {
      return has_a_node && !std::ranges::binary_search(unplaced_, sites[row].node().id);
    });
  }

  void note_failure(const std::function<bool(Row)>& settled) {
    plan_.failures.push_back(placer().explain(settled));
    plan_.failures.back().unplaced = std::max(1, static_cast<int>(unplaced_.size()));
    placer().describe_want(plan_.want, outdated_ != nullptr);
    if (in_.explain)
      in_.explain({}, awaits_place(in_.state, in_.spec, plan_.failures.back(), outdated_));
  }

  bool can_update_in_place(const Alloc& alloc) {
    const auto [same, is_new] = same_work_.try_emplace({alloc.version, group_});
    if (is_new)
      same->second = same_work(in_.state.version(alloc.version)->spec, in_.spec, group_->name);
    return same->second && placer().may_stay(alloc);
  }

  // Whether a slot with no holder should be given one now.
  bool is_vacant(const Occupants& occupants) {
    const Slot* slot = occupants.slot.get();
    if (slot != nullptr &&
        (slot->standing != Standing::kRetrying || !is_due(slot->retries.back().at))) {
      if (in_.explain && slot->standing != Standing::kSucceeded)
        in_.explain(occupants.latest, awaits_retry(in_.spec, *slot));
      return false;
    }
    // one-holder: there is room for one allocation on its way out, and one on its way in. outcome:
    // batch work that is on its way out may yet turn out to have finished.
    if (occupants.leaving <= (in_.spec.is_batch() ? 0 : 1)) return true;
    if (in_.explain) in_.explain({}, awaits_exit(in_.spec, *occupants.last_leaving));
    return false;
  }

  void fill(int index, Uuid node, const Occupants& occupants) {
    const Ref<Alloc>& holder = occupants.holder;
    if (holder != nullptr ? holder->version == in_.version : !is_vacant(occupants)) {
      ++(holder == nullptr && occupants.slot == nullptr ? changes_->place : changes_->ignore);
    } else if (holder == nullptr) {
      ++changes_->place;
      place(index, node, occupants);
    } else if (can_update_in_place(*holder)) {
      ++changes_->in_place;
      plan_.in_place.push_back(holder);
    } else {
      ++changes_->replace;
      // With one leaving, the holder has not started. Its own successor comes after its end.
      occupants.leaving > 0 ? stop(holder, Cause::kUpdate) : place(index, node, occupants);
    }
  }

  void stop(const Ref<Alloc>& holder, Cause cause) {
    plan_.stops.emplace_back(holder, cause);
    placer().vacate(*holder);
  }

  // An allocation whose successor does not fit keeps running.
  void place(int index, Uuid node, const Occupants& occupants) {
    const Alloc* holder = occupants.holder.get();
    const Slot* slot = occupants.slot.get();
    const bool is_retry = slot != nullptr && !slot->retries.empty();
    const bool is_hopeless = !node && holder == nullptr && !unplaced_.empty();
    std::optional<Placer::Pick> pick;
    if (!is_hopeless)
      pick = placer().pick({holder, node, is_retry ? slot->retries.back().node : Uuid{}});
    if (!pick) {
      unplaced_.push_back(node);
      probe<"an update does not fit, so the old version runs on">(holder != nullptr);
      if (holder != nullptr) outdated_ = holder;
      return;
    }
    if (holder != nullptr) plan_.stops.emplace_back(occupants.holder, Cause::kUpdate);
    Alloc alloc{.id = Uuid::generate(random_),
                .slot = {in_.job, group_->name, index, node},
                .version = in_.version,
                .priority = in_.spec.priority,
                .node = draft()[pick->row].node().id,
                .allotment = std::move(pick->allotment),
                .previous = occupants.latest};
    if (is_retry) alloc.retries = slot->retries;
    for (const Alloc* victim : pick->victims) alloc.preempted.push_back(victim->id);
    changes_->preemptions += static_cast<int>(pick->victims.size());
    plan_.placements.push_back(std::make_shared<const Alloc>(std::move(alloc)));
    allocs_.push_back(plan_.placements.back());
    placer().add(*allocs_.back());
  }

  const PlanInput& in_;
  Random& random_;
  Refs<Alloc> allocs_;
  std::map<std::string, GroupSlots> slots_;
  std::map<std::pair<Serial, const model::Group*>, bool> same_work_;
  std::optional<Draft> draft_;
  Plan plan_;
  // Of the group in hand.
  const model::Group* group_ = nullptr;
  GroupChanges* changes_ = nullptr;
  std::optional<Placer> placer_;
  std::vector<Uuid> unplaced_;       // The node of each, in a system job.
  const Alloc* outdated_ = nullptr;  // One whose successor does not fit.
};

}  // namespace

Plan make_plan(const PlanInput& input, Random& random) { return Planner(input, random).run(); }

}  // namespace drover::cluster
