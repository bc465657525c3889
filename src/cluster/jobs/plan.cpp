#include "cluster/jobs/plan.h"

#include <algorithm>
#include <limits>

#include "base/check.h"
#include "base/probe.h"
#include "cluster/jobs/children.h"
#include "cluster/jobs/planner.h"
#include "cluster/jobs/reasons.h"
#include "cluster/jobs/status.h"

namespace drover::cluster {
namespace {

using model::Cause;

// A job's allocations lie all over memory, and waiting for each is a fifth of a pass.
constexpr std::size_t kLookAhead = 6;
void prefetch(const Alloc& alloc) {
  for (const void* part : std::initializer_list<const void*>{
           &alloc.id, &alloc.slot.index, &alloc.node, &alloc.phase, &alloc.unknown_since,
           &alloc.running_since, &alloc.move_to})
    __builtin_prefetch(part);
}

}  // namespace

Plan make_plan(const PlanInput& input, Random& random) {
  if (input.spec.is_parent()) return plan_launch(input);
  // Or a node that joins would run every launch that has not been collected yet.
  const bool is_spent_launch =
      input.spec.is_system() && !input.spec.parent_id.empty() && input.version != 0 &&
      !input.spec.stop && status_of(input.state, *input.state.job(input.job)) == JobStatus::kDead;
  return is_spent_launch ? Plan{} : Planner(input, random).run();
}

Plan Planner::run() {
  plan_.effort = allocs_.size();
  for (std::size_t i = 0; i < allocs_.size(); ++i) {
    if (i + kLookAhead < allocs_.size()) prefetch(*allocs_[i + kLookAhead]);
    review(allocs_[i]);
  }
  if (in_.spec.stop) return std::move(plan_);
  for (const Ref<Slot>& slot : in_.state.slots_of(in_.job)) {
    if (in_.still_counts(*slot)) occupants_of(slot->key).slot = slot;
  }
  for (const model::Group& group : in_.spec.task_groups) {
    if (!full()) plan_group(group);
  }
  return std::move(plan_);
}

Planner::Occupants& Planner::occupants_of(const SlotKey& key) {
  GroupSlots& slots = slots_[key.group];
  return slots.try_emplace(slots.end(), {key.index, key.node})->second;
}

// Neither is made for a job that needs nothing.
Draft& Planner::draft() { return draft_ ? *draft_ : draft_.emplace(in_.state, in_.now); }

Placer& Planner::placer() {
  if (placer_) return *placer_;
  plan_.effort += in_.state.sites().size() + allocs_.size();
  return placer_.emplace(
      Placer::Input{draft(), random_, in_.config, in_.spec, *group_, in_.job, in_.now}, allocs_);
}

// Deals with what must go whatever its slot needs, and files the rest under their slots.
void Planner::review(const Ref<Alloc>& alloc) {
  if (full()) return;
  const Departure departure =
      alloc->ended() ? Departure::kNone : Departures(in_, plan_).judge(*alloc);
  if (departure == Departure::kLost) {
    plan_.losses.push_back(alloc);
    if (alloc->wanted()) draft().vacate(*alloc);
  }
  const bool is_gone = alloc->ended() || departure == Departure::kLost;
  const model::Group* group = in_.spec.find_group(alloc->slot.group);
  if (in_.spec.stop || group == nullptr || alloc->slot.index >= group->count) {
    if (!is_gone && alloc->wanted())
      dismiss(alloc, in_.spec.stop ? Cause::kJobStop : Cause::kScaleDown);
    return;
  }
  Occupants& occupants = occupants_of(alloc->slot);
  occupants.latest = alloc->id;
  if (is_gone) return;
  if (departure == Departure::kDrained && !draft().budgets().allows(*alloc))
    plan_.over_budget.insert(alloc->id);
  if (departure == Departure::kDrained || departure == Departure::kEvicted) {
    dismiss(alloc, departure == Departure::kDrained ? Cause::kDrain : Cause::kTaint);
  } else if (alloc->wanted()) {
    CHECK(occupants.original.alloc == nullptr);  // one-holder
    occupants.original = std::exchange(occupants.holder, {alloc, departure});
    return;
  }
  ++occupants.leaving;
  occupants.last_leaving = alloc.get();
}

void Planner::dismiss(const Ref<Alloc>& alloc, Cause cause) {
  plan_.stops.emplace_back(alloc, cause);
  ++plan_.groups[alloc->slot.group].stop;
  if (!in_.spec.stop) draft().vacate(*alloc);
}

void Planner::plan_group(const model::Group& group) {
  group_ = &group;
  changes_ = &plan_.groups[group.name];
  placer_.reset();
  unplaced_.clear();
  outdated_ = nullptr;
  successor_waits_ = false;
  turns_left_.reset();
  const std::size_t placed_before = plan_.placements.size();
  if (!in_.spec.is_system()) {
    fill_each_index();
  } else if (group.count > 0) {
    fill_each_node();
  }
  // A newcomer that is not healthy by then no longer holds up a move.
  if (plan_.awaits_health && group.migrate && plan_.placements.size() > placed_before)
    pull_forward(plan_.look_again, in_.now + group.migrate->healthy_deadline);
}

void Planner::fill_each_index() {
  GroupSlots& slots = slots_[group_->name];
  auto next = slots.begin();
  const Occupants vacant;
  for (int index = 0; index < group_->count && !full(); ++index) {
    const bool is_known = next != slots.end() && next->first.first == index;
    fill(index, {}, is_known ? (next++)->second : vacant);
  }
  if (!unplaced_.empty() && !full()) note_failure([](Row) { return false; });
}

void Planner::fill_each_node() {
  GroupSlots& slots = slots_[group_->name];
  const Sites& sites = in_.state.sites();
  bool has_a_node = false;
  in_.state.scan_nodes({}, [&](const Ref<NodeRecord>& record) {
    const Row row = sites.row_of(record->node.id);
    const Occupants& occupants = slots[{0, record->node.id}];
    const Ref<Alloc>& holder = occupants.holder.alloc;
    if (holder != nullptr && !placer().suits(row)) {
      ++changes_->stop;
      stop(holder, Cause::kNodeUnsuited);
    } else if (holder != nullptr || occupants.slot != nullptr || placer().is_candidate(row)) {
      has_a_node = true;
      fill(0, record->node.id, occupants);
    }
    return !full();
  });
  if (full() || (has_a_node && unplaced_.empty())) return;
  for (const Uuid node : unplaced_) {  // It is waited for only as long as it is tolerated.
    for (const model::Taint& taint : sites.of(node).record->taints) {
      const std::optional<Instant> until = model::tolerated_until(taint, group_->tolerations);
      if (taint.evicts() && until) is_due(*until);
    }
  }
  // A node that does not suit is no failure, unless none does.
  note_failure([&](Row row) {
    return has_a_node && !std::ranges::binary_search(unplaced_, sites[row].node().id);
  });
}

void Planner::note_failure(const std::function<bool(Row)>& settled) {
  plan_.failures.push_back(placer().explain(settled));
  plan_.failures.back().unplaced = std::max(1, static_cast<int>(unplaced_.size()));
  placer().describe_want(plan_.want, successor_waits_);
  if (in_.explain)
    in_.explain({}, awaits_place(in_.state, placer(), in_.spec, plan_.failures.back(), outdated_));
}

bool Planner::can_update_in_place(const Alloc& alloc) {
  const auto [same, is_new] = same_work_.try_emplace({alloc.version, group_});
  if (is_new)
    same->second = same_work(in_.state.version(alloc.version)->spec, in_.spec, group_->name);
  return same->second && placer().may_stay(alloc);
}

// Whether the slot's outcome, and those on their way out of it, let it have a new allocation now.
bool Planner::may_add(const Occupants& occupants, int most_leaving, Uuid about) {
  const Slot* slot = occupants.slot.get();
  if (slot != nullptr &&
      (slot->standing != Standing::kRetrying || !is_due(slot->retries.back().at))) {
    if (in_.explain && slot->standing != Standing::kSucceeded)
      in_.explain(about ? about : occupants.latest,
                  awaits_retry(in_.spec, *slot, occupants.holder.alloc != nullptr));
    return false;
  }
  if (occupants.leaving <= most_leaving) return true;
  if (in_.explain && occupants.last_leaving->stop() != nullptr)
    in_.explain(about, awaits_exit(in_.spec, *occupants.last_leaving));
  return false;
}

void Planner::fill(int index, Uuid node, const Occupants& occupants) {
  const Ref<Alloc>& holder = occupants.holder.alloc;
  if (holder == nullptr) {
    // one-holder: there is room for one allocation on its way out, and one on its way in. outcome:
    // batch work that is on its way out may yet turn out to have finished.
    const bool is_open = may_add(occupants, in_.spec.is_batch() ? 0 : 1, {});
    ++(is_open || occupants.slot == nullptr ? changes_->place : changes_->ignore);
    if (is_open) place(index, node, occupants, {});
  } else if (occupants.original.alloc != nullptr) {
    settle_pair(occupants);
  } else if (occupants.holder.departure != Departure::kNone && move(index, occupants)) {
    ++changes_->migrate;
  } else if (holder->version == in_.version) {
    ++changes_->ignore;
  } else if (can_update_in_place(*holder)) {
    ++changes_->in_place;
    plan_.in_place.push_back(holder);
  } else if (!may_add(occupants, std::numeric_limits<int>::max(), holder->id)) {
    // outcome, brake: a successor has run the new version beside it, and its end stands.
    if (occupants.slot->standing == Standing::kSucceeded) stop(holder, Cause::kUpdate);
  } else {
    ++changes_->replace;
    // With one leaving, its own successor comes after that one's end.
    if (occupants.leaving > 0 && !holder->has_started()) stop(holder, Cause::kUpdate);
    if (occupants.leaving > 0 || place(index, node, occupants, {})) return;
    probe<"an update does not fit, so the old version runs on">();
    outdated_ = holder.get();
  }
}

void Planner::stop(const Ref<Alloc>& holder, Cause cause) {
  plan_.stops.emplace_back(holder, cause);
  placer().vacate(*holder);
}

// A holder whose successor does not fit is left as it is.
bool Planner::place(int index, Uuid node, const Occupants& occupants, const Succession& how) {
  const Alloc* holder = occupants.holder.alloc.get();
  const Slot* slot = occupants.slot.get();
  const bool is_retry = slot != nullptr && !slot->retries.empty();
  const bool is_hopeless = !node && holder == nullptr && !unplaced_.empty();
  const Uuid previous = holder == nullptr ? occupants.latest : holder->id;
  const Ref<Alloc> donor =
      group_->ephemeral_disk.is_handed_on() ? in_.state.alloc(previous) : nullptr;
  std::optional<Placer::Pick> pick;
  if (!is_hopeless)
    pick = placer().pick(
        {holder, node ? node : how.only, is_retry ? slot->retries.back().node : Uuid{},
         how.yield != model::Yield::kNone, !how.only, donor == nullptr ? Uuid{} : donor->node});
  if (!pick) {
    if (!how.only) unplaced_.push_back(node);
    successor_waits_ = successor_waits_ || holder != nullptr;
    return false;
  }
  if (holder != nullptr && how.yield == model::Yield::kNone) {
    plan_.stops.emplace_back(occupants.holder.alloc, how.cause);
    ++plan_.handovers;
  }
  if (how.yield != model::Yield::kNone) plan_.yields[holder->id] = how.yield;
  Alloc alloc{.id = Uuid::generate(random_),
              .slot = {in_.job, group_->name, index, node},
              .version = in_.version,
              .priority = in_.spec.priority,
              .node = draft()[pick->row].node().id,
              .allotment = std::move(pick->allotment),
              .previous = previous};
  if (is_retry) alloc.retries = slot->retries;
  for (const Alloc* victim : pick->victims) alloc.preempted.push_back(victim->id);
  for (const Alloc* victim : pick->over_budget) plan_.over_budget.insert(victim->id);
  changes_->preemptions += static_cast<int>(pick->victims.size());
  plan_.placements.push_back(std::make_shared<const Alloc>(std::move(alloc)));
  allocs_.push_back(plan_.placements.back());
  placer().add(*allocs_.back());
  return true;
}

}  // namespace drover::cluster
