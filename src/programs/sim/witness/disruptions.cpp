// Judges taints, zone brakes, budgets and drains.

#include <algorithm>

#include "programs/sim/witness/witness.h"

namespace drover::sim {
namespace {

using namespace cluster;
using enum Guarantee;

const model::Taint* evictor_of(const NodeRecord& record) {
  const auto found = std::ranges::find_if(record.taints, [](const model::Taint& taint) {
    return taint.evicts() && taint.is_automatic();
  });
  return found == record.taints.end() ? nullptr : &*found;
}

bool is_bad(const NodeRecord& record) {
  return record.down_since || !record.node.conditions.unfit.empty();
}

Refs<NodeRecord> nodes_in(const State& state) {
  Refs<NodeRecord> records;
  for (Row row = 0; row < state.sites().size(); ++row) records.push_back(state.sites()[row].record);
  return records;
}

bool is_evicted(const NodeRecord& host, const model::Group& group, Instant now, bool only_if_gone) {
  return std::ranges::any_of(host.taints, [&](const model::Taint& taint) {
    const Instant until = eviction_time(group, taint).value_or(Instant::max());
    return taint.evicts() && (until <= now || until == taint.time_added) &&
           (!only_if_gone || taint.key == model::kUnreachable || taint.key == model::kOutOfService);
  });
}

bool was_healthy(const Alloc& alloc, const model::Group& group, Instant now) {
  return alloc.running_since && !alloc.unknown_since && !alloc.checks_fail &&
         !alloc.slot.is_spare &&
         (alloc.restart.asked == 0 || alloc.restart.asked > alloc.restart.granted) &&
         std::max(*alloc.running_since, alloc.checks_pass_since) +
                 group.migrate->min_healthy_time <=
             now;
}

}  // namespace

bool Witness::is_held(const std::string& zone, const Refs<NodeRecord>& records) const {
  int all_bad = 0;
  int all = 0;
  int bad = 0;
  int members = 0;
  for (const Ref<NodeRecord>& record : records) {
    if (record->purged || !record->counts) continue;
    const int is_member = record->node.zone() == zone ? 1 : 0;
    ++all;
    members += is_member;
    all_bad += is_bad(*record) ? 1 : 0;
    bad += is_bad(*record) ? is_member : 0;
  }
  const bool is_partial = bad >= 3 && bad < members && bad * 100 >= members * 55;
  return leader().config.eviction.rate == 0 || (all > 0 && all_bad == all) ||
         (is_partial && members <= leader().config.eviction.large_zone_size);
}

// Runs at the step that decides, not at the commit, since one commit may hold several steps.
void Witness::judge_disruptions(const Cluster& cluster, bool has_just_loaded) {
  const State& state = cluster.state();
  if (std::exchange(last_judged_, state.counters().index) == state.counters().index &&
      !has_just_loaded)
    return;
  for (const Ref<NodeRecord>& record : nodes_in(state)) {
    NodeHistory& history = node(record->node.name);
    const bool was_tainted = std::exchange(history.is_tainted, evictor_of(*record) != nullptr);
    const bool was_draining = std::exchange(history.is_draining, record->is_draining());
    if (has_just_loaded) continue;
    if (history.is_tainted && !was_tainted) judge_taint(cluster, *record);
    if (was_draining && record->drain && record->drain->status == DrainStatus::kComplete)
      judge_drain_end(state, *record);
  }
  judge_catalog(state);
  state.scan_by_id<Alloc>({}, [&](const Ref<Alloc>& each) {
    AllocHistory& history = alloc(each->id);
    if (!history.has_yielded && each->yields == model::Yield::kToStandIn && !has_just_loaded)
      judge_stand_in(state, *each);
    history.has_yielded = history.has_yielded || each->yields != model::Yield::kNone;
    history.was_canary = history.was_canary || each->slot.is_spare;
    if (std::exchange(history.restart_turn, each->restart.granted) != each->restart.granted) {
      history.took_turn_serving = false;
      if (!has_just_loaded) judge_turn(state, *each);
    }
    history.is_part_of_update =
        history.is_part_of_update || each->slot.is_spare || each->yields == model::Yield::kToUpdate;
    if (!std::exchange(history.is_seen_leaving, !each->wanted()) && !each->wanted() &&
        !has_just_loaded)
      judge_departure(state, *each);
    return true;
  });
}

void Witness::judge_taint(const Cluster& cluster, const NodeRecord& tainted) {
  const Refs<NodeRecord> records = nodes_in(cluster.state());
  const std::string& name = tainted.node.name;
  require(is_bad(tainted), kSilence, "{} is tainted, though it is healthy", name);
  require(!is_held(tainted.node.zone(), records), kSilence,
          "{} is tainted, though its zone is held", name);
  const auto counts = [](const Ref<NodeRecord>& record) {
    return record->counts && !record->purged;
  };
  const bool is_vouched_for = std::ranges::any_of(records, [&](const Ref<NodeRecord>& other) {
    return counts(other) && !is_bad(*other) &&
           node(other->node.name).last_heard >= stage_.now() - cluster.config().min_heartbeat_ttl;
  });
  require(is_vouched_for || std::ranges::none_of(records, counts), kSilence,
          "{} is tainted while no node is heard from", name);
  for (const Ref<NodeRecord>& other : records) {
    const bool is_older = counts(other) && other->node.zone() == tainted.node.zone() &&
                          other->taint_due && other->taint_due < tainted.taint_due;
    require(!is_older || evictor_of(*other) != nullptr, kFromState,
            "{} is tainted before {}, which has waited longer", name, other->node.name);
  }
}

void Witness::judge_pace(const Change& change) {
  const Ref<NodeRecord> before = as<NodeRecord>(change.before);
  const Ref<NodeRecord> after = as<NodeRecord>(change.after);
  const model::Taint* taint = after == nullptr ? nullptr : evictor_of(*after);
  if (taint == nullptr || (before != nullptr && evictor_of(*before) != nullptr)) return;
  stage_.say("{} is tainted", after->node.name);
  const Duration gap = std::chrono::abs(
      taint->time_added - std::exchange(last_taints_[after->node.zone()], taint->time_added));
  require(gap + 1us >= 1s / leader().config.eviction.rate || leader().clock_was_set(), kBrake,
          "{} is tainted only {} after the last in its zone", after->node.name,
          Stage::text_of(gap));
}

void Witness::judge_departure(const State& state, const Alloc& gone) {
  const model::Group* group =
      state.version(state.job(gone.slot.job)->version)->spec.find_group(gone.slot.group);
  const NodeRecord& host = *state.node(gone.node);
  const auto* end = std::get_if<model::Ended>(&gone.phase);
  const model::Stop* stop = gone.stop();
  // The pass that took the allocation may also have rolled its job back to other tolerations.
  const Refs<JobVersion> versions = state.versions_of(gone.slot.job);
  const bool has_just_changed = versions[0]->stamps.create_index == gone.stamps.modify_index;
  const auto evicts = [&](const Ref<JobVersion>& version) {
    const model::Group* then = version->spec.find_group(gone.slot.group);
    return then != nullptr && is_evicted(host, *then, leader().wall_time(), stop == nullptr);
  };
  const auto is_due = [&] {
    return evicts(versions[0]) || (has_just_changed && versions.size() > 1 && evicts(versions[1]));
  };
  if (stop == nullptr) {
    if (end->mishap == model::Mishap::kNodeDown)
      require(host.down_since && is_due(), kSilence,
              "{} is lost before its node's taint has come and its toleration has run out",
              gone.id.short_text());
    return;
  }
  if (stop->cause == model::Cause::kTaint)
    require(is_due(), kOneStop, "{} is evicted by no taint", gone.id.short_text());
  if (stop->cause == model::Cause::kDrain)
    require(host.is_draining(), kOneStop, "{} is drained from a node with no drain",
            gone.id.short_text());
  if (stop->cause == model::Cause::kUpdate && group != nullptr) {
    judge_update(state, gone);
    if (group->migrate && was_healthy(gone, *group, leader().wall_time()))
      judge_budget(state, gone);
  }
  if (stop->cause != model::Cause::kDrain && stop->cause != model::Cause::kRebalance) return;
  const bool was_down = !gone.unknown_since &&
                        (!gone.running_since || gone.checks_fail || gone.restart.is_under_way());
  if (!stop->overrode_budget && !was_down) judge_budget(state, gone);
  require(!stop->overrode_budget || host.drain->spec.deadline != 0s, kBudget,
          "the budget of {} is overridden with no deadline", gone.id.short_text());
}

void Witness::judge_budget(const State& state, const Alloc& moved) {
  const model::Group& group =
      *state.version(state.job(moved.slot.job)->version)->spec.find_group(moved.slot.group);
  if (!group.disruption_budget || moved.slot.is_spare) return;
  std::set<int> healthy;
  for (const Ref<Alloc>& other : state.allocs_of(moved.slot.job)) {
    // An allocation that the same step stopped without the budget gate may have been stopped after
    // this move, so it still counts.
    const model::Stop* stop = other->stop();
    const bool passed_gate =
        stop != nullptr &&
        (stop->cause == model::Cause::kDrain || stop->cause == model::Cause::kRebalance) &&
        !stop->overrode_budget;
    const bool is_there =
        other->wanted() || (stop != nullptr && stop->since == moved.stop()->since && !passed_gate);
    if (is_there && was_healthy(*other, group, leader().wall_time()))
      healthy.insert(other->slot.index);
  }
  const int needed = least_available(group);
  require(std::ssize(healthy) >= needed || healthy.contains(moved.slot.index), kBudget,
          "a move leaves {} healthy where the budget needs {}", healthy.size(), needed);
}

void Witness::judge_stand_in(const State& state, const Alloc& original) {
  const model::Job& spec = state.version(state.job(original.slot.job)->version)->spec;
  const auto& policy = spec.find_group(original.slot.group)->reschedule_policy;
  require(policy && (policy->unlimited || policy->attempts > 0), kOneHolder,
          "{} gets a stand-in, though its group allows no reschedule", original.id.short_text());
}

void Witness::judge_drain_end(const State& state, const NodeRecord& drained) {
  for (const auto& [id, process] : agent_of(drained.node.id).machine.runs()) {
    const Ref<Alloc> owner = state.alloc(id.alloc);
    require(process.end || owner == nullptr || owner->ended_as(model::Outcome::kLost) ||
                drained.drain->spares(*owner),
            kExitReleases, "the drain of {} is complete while {} runs", drained.node.name,
            process.name);
  }
}

// Checks the server's half of a drain deadline. processes.cpp checks the node's half.
void Witness::check_drain_deadlines() {
  for (const auto& [id, stored] : archive_.allocs()) {
    const NodeRecord* host = stored->wanted() ? archive_.node(stored->node) : nullptr;
    const std::optional<Instant> deadline =
        host != nullptr && host->is_draining() ? host->drain->deadline_for(*stored) : std::nullopt;
    if (deadline)
      require(leader().wall_time() < *deadline + 2s, kWayOut,
              "{} is not told to stop by its drain's deadline", label(*stored));
  }
}

std::optional<Violation> Witness::unsettled_node(const NodeRecord& record) const {
  const std::string& name = record.node.name;
  if (record.purged) return std::nullopt;
  if (is_bad(record) && record.counts && evictor_of(record) == nullptr &&
      !is_held(record.node.zone(), archive_.all<NodeRecord>()))
    return Violation{kFromState, name + " is never tainted"};
  if (!is_bad(record) && evictor_of(record) != nullptr)
    return Violation{kSilence, name + " is still tainted"};
  if (record.is_draining() && record.drain->spec.deadline != 0s)
    return Violation{kWayOut, "the drain of " + name + " never ends"};
  return std::nullopt;
}

bool Witness::may_stay_unknown(const Alloc& alloc) const {
  const model::Group* group =
      archive_.versions_since(alloc.version).back()->spec.find_group(alloc.slot.group);
  return group != nullptr &&
         (!group->disconnect_policy().replace ||
          !is_evicted(*archive_.node(alloc.node), *group, Instant::max() - 1s, true));
}

}  // namespace drover::sim
