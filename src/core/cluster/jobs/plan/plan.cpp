#include "core/cluster/jobs/plan/plan.h"

#include <algorithm>
#include <limits>

#include "base/check.h"
#include "core/cluster/deployments/progress.h"
#include "core/cluster/deployments/proposal.h"
#include "core/cluster/jobs/children.h"
#include "core/cluster/jobs/plan/planner.h"
#include "core/cluster/jobs/plan/reasons.h"
#include "core/cluster/jobs/status.h"
#include "formats/job_changes.h"
#include "model/sets/group_rules.h"

namespace drover::cluster {
namespace {

using model::Cause;

// A job's allocations are scattered in memory, and their cache misses take a fifth of a pass.
constexpr std::size_t kLookAhead = 6;
void prefetch(const Alloc& alloc) {
  for (const void* part : std::initializer_list<const void*>{
           &alloc.id, &alloc.slot.index, &alloc.node, &alloc.phase, &alloc.unknown_since,
           &alloc.running_since, &alloc.move_to, &alloc.trial.judged_at})
    __builtin_prefetch(part);
}

}  // namespace

Plan make_plan(const PlanInput& input, Random& random) {
  if (input.spec.is_parent()) return plan_launch(input);
  // A finished launch of a system job plans nothing. Otherwise a new node would run every launch
  // that has not been collected yet.
  const bool is_spent_launch =
      input.spec.is_system() && !input.spec.parent_id.empty() && input.version != 0 &&
      !input.spec.stop && status_of(input.state, *input.state.job(input.job)) == JobStatus::kDead;
  return is_spent_launch ? Plan{} : Planner(input, random).run();
}

// contained: a pass ends early once it has used its effort limit and made some progress.
bool Planner::is_spent() const {
  constexpr std::size_t kMostEffort = 200'000;
  return plan_.effort > kMostEffort + (3 * allocs_.size()) &&
         in_.limit != std::numeric_limits<std::size_t>::max() &&
         (plan_.size() > 0 || has_new_failure_);
}

Plan Planner::run() {
  plan_.effort = allocs_.size();
  for (std::size_t i = 0; i < allocs_.size(); ++i) {
    if (i + kLookAhead < allocs_.size()) prefetch(*allocs_[i + kLookAhead]);
    review(allocs_[i]);
  }
  plan_.is_cut_short = full();
  if (in_.spec.stop) return std::move(plan_);
  if (in_.round != nullptr) plan_.want = in_.round->want;
  for (const Ref<Slot>& slot : in_.state.slots_of(in_.job)) {
    if (in_.still_counts(*slot)) occupants_of(slot->key).slot = slot;
  }
  for (const model::Group& group : in_.spec.task_groups) {
    if (!full()) plan_group(group);
  }
  if (in_.deployment != nullptr && !full()) review_deployment(in_, allocs_, slot_counts_, plan_);
  plan_.is_cut_short = full();
  return std::move(plan_);
}

Planner::Occupants& Planner::occupants_of(const SlotKey& key) {
  GroupSlots& slots = (key.is_spare ? spares_ : slots_)[key.group];
  return slots.try_emplace(slots.end(), {key.index, key.node})->second;
}

// The plan space and the placer are made lazily, since a job that needs nothing uses neither.
PlanSpace& Planner::space() {
  if (in_.space != nullptr) return *in_.space;
  return own_space_ ? *own_space_ : own_space_.emplace(in_.state, in_.now);
}

Placer& Planner::placer() {
  if (placer_ != nullptr) return *placer_;
  PlanSpace& shop = space();
  const std::pair kind(in_.space == nullptr ? "" : in_.spec.job_set->replicated_job, group_->name);
  if (std::exchange(shop.placer_serves, kind) == kind && in_.space != nullptr) {
    shop.placer->turn_to(in_.job, allocs_);
  } else {
    plan_.effort += (in_.state.sites().size() / 4) + allocs_.size();
    shop.placer.emplace(Placer::Input{shop.draft, random_, in_.config, *target_.spec,
                                      *target_.group, in_.job, in_.now},
                        allocs_);
  }
  placer_ = &*shop.placer;
  fence_in(*placer_);
  return *placer_;
}

// Handles an allocation that must go whatever its slot needs, and files any other under its slot.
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
  if (const Rollout* rollout = alloc->slot.is_spare ? active_rollout(group->name) : nullptr;
      alloc->slot.is_spare &&
      (rollout == nullptr || alloc->slot.index >= rollout->desired_canaries)) {
    if (!is_gone && alloc->wanted()) dismiss(alloc, Cause::kCanaryDropped);
    return;
  }
  file(alloc, departure);
}

void Planner::file(const Ref<Alloc>& alloc, Departure departure) {
  Occupants& occupants = occupants_of(alloc->slot);
  const model::Stop* stop = alloc->stop();
  const bool was_given_up =
      stop != nullptr && (stop->cause == Cause::kJobStop || stop->cause == Cause::kScaleDown);
  if (!alloc->was_duplicate() || !occupants.latest) occupants.latest = alloc->id;
  occupants.last_version = was_given_up ? 0 : alloc->version;
  if (alloc->restart.granted != 0)
    occupants.restarted_at =
        std::max(occupants.restarted_at, std::optional(alloc->restart.granted_at));
  if (departure == Departure::kLost && model::rules_of(in_.spec.task_groups[0]).counts_losses) {
    ++occupants.leaving;  // Its loss is charged first, and that may end its job.
    occupants.last_leaving = alloc.get();
  }
  if (alloc->ended() || departure == Departure::kLost) return;
  if (departure == Departure::kDrained && !draft().budgets().allows(*alloc))
    plan_.over_budget.insert(alloc->id);
  if (departure == Departure::kDrained || departure == Departure::kEvicted) {
    dismiss(alloc, departure == Departure::kDrained ? Cause::kDrain : Cause::kTaint);
  } else if (alloc->wanted()) {
    CHECK(occupants.original.alloc == nullptr);  // one-holder
    if (alloc->restart.is_awaited()) awaiting_restart_[alloc->slot.group].push_back(alloc);
    occupants.original = std::exchange(occupants.holder, {alloc, departure});
    // A canary may be older than the holder that it has joined.
    if (occupants.original.alloc != nullptr && alloc->yields != model::Yield::kNone)
      std::swap(occupants.original, occupants.holder);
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
  is_held_ = in_.deployment != nullptr && in_.deployment->holds(group.name);
  slots_seen_ = 0;
  resting_.clear();
  due_for_update_.clear();
  has_a_node_ = false;
  turns_left_.reset();
  known_failure_ = nullptr;
  if (in_.round != nullptr && !is_held_ && !in_.spec.is_system()) {
    const auto known = std::ranges::find(in_.round->failures, group.name, &PlacementFailure::group);
    if (known != in_.round->failures.end()) known_failure_ = &*known;
  }
  const std::size_t placed_before = plan_.placements.size();
  const std::size_t failures_before = plan_.failures.size();
  if (is_held_) {
    plan_held_group();
  } else {
    aim_at(in_.version);
    seat_canaries();
    fill_slots();
    roll(std::numeric_limits<int>::max());
    note_unplaced();
  }
  plan_restarts();
  slot_counts_[group.name] = std::max(slots_seen_, plan_.failures.size() > failures_before ? 1 : 0);
  // A newcomer that is not healthy by then no longer holds up a move.
  if (plan_.awaits_health && group.migrate && plan_.placements.size() > placed_before)
    pull_forward(plan_.look_again, in_.now + group.migrate->healthy_deadline);
}

// Fills the slots that are to run the target version.
void Planner::fill_slots() {
  if (!in_.spec.is_system()) {
    fill_each_index();
  } else if (group_->count > 0) {
    fill_each_node();
  }
}

void Planner::fill_each_index() {
  static const Occupants kVacant;
  GroupSlots& slots = slots_[group_->name];
  count_turns();
  // A set's coordinator comes first, so that all others know its address.
  const int first = in_.spec.job_set && group_ == &in_.spec.task_groups[0]
                        ? in_.spec.job_set->coordinator_index.value_or(-1)
                        : -1;
  if (first >= 0) fill({first, {}, &slots[{first, {}}]});
  auto next = slots.begin();
  for (int index = 0; index < group_->count && !full(); ++index) {
    if (starts_left_ < 0 && next == slots.end()) break;
    const bool is_known = next != slots.end() && next->first.first == index;
    const Occupants& occupants = is_known ? (next++)->second : kVacant;
    if (version_for(occupants) != target_.version) continue;
    ++slots_seen_;
    if (!occupants.takes_canary && index != first) fill({index, {}, &occupants});
  }
}

void Planner::fill_each_node() {
  static const Occupants kVacant;
  if (nodes_in_order_.empty()) {
    in_.state.scan_nodes({}, [&](const Ref<NodeRecord>& record) {
      nodes_in_order_.emplace_back(record->node.id, in_.state.sites().row_of(record->node.id));
      return true;
    });
  }
  const GroupSlots& slots = slots_[group_->name];
  for (const auto& [node, row] : nodes_in_order_) {
    const auto known = slots.find({0, node});
    const Occupants& occupants = known == slots.end() ? kVacant : known->second;
    if (version_for(occupants) == target_.version) fill_node(row, {0, node, &occupants});
    if (full()) break;
  }
}

// A deployment neither counts nor waits for a node that cannot take the new version for a reason
// of its own: it is closed, or has never had room.
void Planner::fill_node(Row row, const SlotPlan& seat) {
  const Site& site = in_.state.sites()[row];
  const Occupants& occupants = *seat.occupants;
  const Ref<Alloc>& holder = occupants.holder.alloc;
  if (holder != nullptr && !placer().suits(row)) {
    ++changes_->stop;
    stop(holder, Cause::kNodeUnsuited);
    return;
  }
  if (holder == nullptr && occupants.slot == nullptr && !placer().is_candidate(row)) return;
  has_a_node_ = true;
  const std::size_t resting = resting_.size();
  const std::size_t due = due_for_update_.size();
  const std::size_t unplaced = unplaced_.size();
  fill(seat);
  if (site.open && placer().verdict_on(seat.node).admits()) {
    slots_seen_ += occupants.latest || unplaced_.size() == unplaced ? 1 : 0;
    return;
  }
  if (due_for_update_.size() > due && !is_held_) update(seat);
  resting_.resize(resting);
  due_for_update_.resize(due);
}

void Planner::note_unplaced() {
  const bool has_no_node =
      in_.spec.is_system() && group_->count > 0 && !has_a_node_ && target_.version == in_.version;
  if (full() || (unplaced_.empty() && !has_no_node)) return;
  if (known_failure_ != nullptr) {
    plan_.failures.emplace_back(*known_failure_).unplaced = static_cast<int>(unplaced_.size());
    return;
  }
  const Sites& sites = in_.state.sites();
  std::ranges::sort(unplaced_);
  for (const Uuid node : in_.spec.is_system() ? unplaced_ : std::vector<Uuid>{}) {
    for (const model::Taint& taint : sites.of(node).record->taints) {
      const std::optional<Instant> until = model::tolerated_until(taint, group_->tolerations);
      // The node is waited for only until the toleration ends.
      if (taint.evicts() && until) is_due(*until);
    }
  }
  // For a system job, a node that does not suit is no failure, unless none does.
  PlacementFailure failure = placer().explain([&](Row row) {
    return has_a_node_ && !std::ranges::binary_search(unplaced_, sites[row].node().id);
  });
  failure.unplaced = std::max(1, static_cast<int>(unplaced_.size()));
  placer().describe_want(plan_.want, successor_waits_ || placer().is_fenced());
  if (in_.explain) in_.explain({}, awaits_place(in_.state, placer(), in_.spec, failure, outdated_));
  plan_.effort += placer().take_effort();
  // Only these failures are carried over to the next pass of the round.
  has_new_failure_ = has_new_failure_ || (!is_held_ && !in_.spec.is_system() &&
                                          group_ != &in_.spec.task_groups.items().back());
  constexpr std::size_t kMostWithNodes = 20;
  if (plan_.failures.size() >= kMostWithNodes) failure.nodes.clear();
  if (!plan_.failures.empty() && plan_.failures.back().group == group_->name) {
    plan_.failures.back().unplaced += failure.unplaced;
  } else {
    plan_.failures.push_back(std::move(failure));
  }
}

Planner::Likeness Planner::likeness_of(const Alloc& alloc) {
  const auto [entry, is_new] = likenesses_.try_emplace({alloc.version, target_.group});
  if (is_new) {
    const model::Job& old = in_.state.version(alloc.version)->spec;
    entry->second = {formats::same_work(old, *target_.spec, group_->name),
                     same_checks(*old.find_group(group_->name), *target_.group)};
  }
  return entry->second;
}

bool Planner::can_update_in_place(const Alloc& alloc) {
  return likeness_of(alloc).work && placer().may_stay(alloc);
}

// Whether the slot's outcome and its stopping allocations allow a new allocation now.
bool Planner::may_add(const Occupants& occupants, int most_leaving, Uuid about) {
  const Slot* slot = occupants.slot.get();
  if (slot != nullptr &&
      (slot->standing != Standing::kRetrying || !is_due(slot->retries.back().at))) {
    if (in_.explain && slot->standing != Standing::kSucceeded)
      in_.explain(about ? about : occupants.latest,
                  awaits_retry(in_.spec, *slot, occupants.holder.alloc.get()));
    return false;
  }
  if (occupants.leaving <= most_leaving) return true;
  if (in_.explain && occupants.last_leaving->stop() != nullptr)
    in_.explain(about, awaits_exit(in_.spec, *occupants.last_leaving));
  return false;
}

void Planner::fill(const SlotPlan& seat) {
  const Occupants& occupants = *seat.occupants;
  const Ref<Alloc>& holder = occupants.holder.alloc;
  if (holder == nullptr) {
    // one-holder: there is room for one allocation on its way out, and one on its way in. outcome:
    // batch work that is on its way out may yet turn out to have finished.
    const bool is_open = may_add(occupants, in_.spec.is_batch() ? 0 : 1, {});
    int& additions = in_spares_ ? changes_->canary : changes_->place;
    ++(is_open || occupants.slot == nullptr ? additions : changes_->ignore);
    if (is_open && may_start_member()) place(seat, {});
  } else if (occupants.original.alloc != nullptr) {
    settle_pair(seat);
  } else if (occupants.holder.departure != Departure::kNone && move(seat)) {
    ++changes_->migrate;
  } else if (holder->version == target_.version) {
    keep(seat);
  } else {
    bring_up_to_date(seat);
  }
}

void Planner::stop(const Ref<Alloc>& holder, Cause cause) {
  plan_.stops.emplace_back(holder, cause);
  placer().vacate(*holder);
}

namespace {

Uuid node_with_disk(const State& state, const model::Group& group, Uuid previous) {
  const Ref<Alloc> donor = group.ephemeral_disk.is_handed_on() ? state.alloc(previous) : nullptr;
  return donor == nullptr ? Uuid{} : donor->node;
}

}  // namespace

// A holder whose successor does not fit is left as it is.
bool Planner::place(const SlotPlan& seat, const Succession& how) {
  const Occupants& occupants = *seat.occupants;
  const Uuid node = seat.node;
  const Alloc* holder = occupants.holder.alloc.get();
  const Slot* slot = occupants.slot.get();
  const bool is_retry = slot != nullptr && !slot->retries.empty();
  const bool is_hopeless =
      !node && holder == nullptr && (!unplaced_.empty() || known_failure_ != nullptr);
  const Uuid previous = holder == nullptr ? occupants.latest : holder->id;

  std::optional<Placer::Pick> pick;
  if (!is_hopeless) {
    pick = placer().pick({how.yield == model::Yield::kToUpdate ? nullptr : holder,
                          node ? node : how.only, is_retry ? slot->retries.back().node : Uuid{},
                          how.yield != model::Yield::kNone, !how.only,
                          node_with_disk(in_.state, *target_.group, previous)});
    plan_.effort += placer().take_effort();
  }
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
              .slot = {in_.job, group_->name, seat.index, node, in_spares_},
              .version = target_.version,
              .priority = target_.spec->priority,
              .node = draft()[pick->row].node().id,
              .allotment = std::move(pick->allotment),
              .previous = previous};
  if (target_.version == in_.version)
    alloc.trial = trial_in(in_.deployment.get(), alloc.slot, in_.now);
  if (is_retry) alloc.retries = slot->retries;
  for (const Alloc* victim : pick->victims) alloc.preempted.push_back(victim->id);
  for (const Alloc* victim : pick->over_budget) plan_.over_budget.insert(victim->id);
  changes_->preemptions += static_cast<int>(pick->victims.size());
  plan_.placements.push_back(std::make_shared<const Alloc>(std::move(alloc)));
  allocs_.push_back(plan_.placements.back());
  placer().add(*allocs_.back());
  if (std::optional<Domains>& domains = space().domains)
    domains->add(in_.job, in_.spec, draft()[pick->row].node());
  return true;
}

}  // namespace drover::cluster
