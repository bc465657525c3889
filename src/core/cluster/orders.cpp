// What nodes are told.

#include <algorithm>
#include <utility>

#include "base/check.h"
#include "base/probe.h"
#include "core/cluster/cluster.h"
#include "core/cluster/handover.h"

namespace drover::cluster {
namespace {

// One that never started may or may not have taken the disk over, so its own donors count too.
std::vector<model::Donor> donors_of(const State& state, const Alloc& heir,
                                    const model::EphemeralDisk& disk) {
  std::vector<model::Donor> donors;
  for (Ref<Alloc> donor = state.alloc(heir.previous);
       donor != nullptr && donors.size() < kMostDonors; donor = state.alloc(donor->previous)) {
    const bool is_away = donor->node != heir.node && state.node(donor->node)->down_since;
    if (disk.migrate || donor->node == heir.node)
      donors.push_back({donor->id, is_away ? Uuid{} : donor->node});
    if (donor->has_started()) break;
  }
  return donors;
}

}  // namespace

// one-stop: every stop that a server orders comes through here. A repeat keeps the first cause,
// and can only bring the end closer.
void Cluster::order_stop(Alloc alloc, model::Cause cause, model::Urgency urgency,
                         bool overrides_budget) {
  CHECK(!alloc.ended());
  const model::Group* group = state_.version(alloc.version)->spec.find_group(alloc.slot.group);
  const Ref<NodeRecord> host = state_.node(alloc.node);
  const Instant now = state_.now();
  const std::optional<Instant> bound =
      host->is_draining() ? host->drain->deadline_for(alloc) : std::nullopt;
  const model::Stop* earlier = alloc.stop();
  if (earlier != nullptr && urgency <= earlier->urgency) {
    if (bound) tell(alloc.node, alloc.id, Word::kAssign);
    if (!bound || *bound >= earlier->deadline) return;
  }
  model::Stop stop = earlier != nullptr
                         ? *earlier
                         : model::Stop{cause, urgency, now, Instant::max(), overrides_budget};
  stop.urgency = std::max(stop.urgency, urgency);
  stop.deadline = std::min(
      {stop.deadline, now + model::longest_stop(*group, host->node.max_kill_timeout, stop.urgency),
       bound.value_or(Instant::max())});
  probe<"a budget is overridden">(overrides_budget);
  alloc.phase = model::Stopping{stop};
  // The time of its loss has changed, or another's move may have been waiting for it.
  if (host->is_unhealthy() || minds_health(alloc.slot.job)) mark(alloc.slot.job, "node-update");
  agenda_.room_freed(alloc.node);
  release_original(alloc);
  put_and_order(std::move(alloc));
}

void Cluster::release_original(const Alloc& successor) {
  const Ref<Alloc> known = successor.previous ? state_.alloc(successor.previous) : nullptr;
  if (known == nullptr || !known->wanted() || known->next != successor.id) return;
  Alloc original = *known;
  original.yields = model::Yield::kNone;
  original.next = {};
  mark(state_.put(std::move(original))->slot.job, "node-update");
}

// A node that is away is told everything when it returns.
void Cluster::tell(Uuid node, Uuid alloc, Word word) {
  const Sites& sites = state_.sites();
  if (sites.of(node).connected) to_tell_[node][alloc] = word;
}

void Cluster::put_and_order(Alloc alloc) {
  tell(alloc.node, alloc.id, Word::kAssign);
  state_.put(std::move(alloc));
}

// one-holder: a successor starts after its predecessor's exit or loss. On one machine the node sees
// to that; across two, the order is kept back.
Ref<Alloc> Cluster::awaited_predecessor(const Alloc& alloc) const {
  if (!alloc.wanted() || !alloc.tasks.empty()) return nullptr;
  for (Ref<Alloc>& other : state_.allocs_in(alloc.slot)) {
    if (other->ended() || other->wanted() || other->node == alloc.node) continue;
    probe<"a successor waits for its predecessor on another node">();
    return std::move(other);
  }
  return nullptr;
}

const model::Address& Cluster::coordinator_for(Serial job, Coordinators& known) const {
  const auto [entry, is_new] = known.try_emplace(state_.job(job)->set);
  if (const Ref<Alloc> found = is_new ? coordinator_of(state_, *state_.set(entry->first)) : nullptr)
    entry->second = {state_.node(found->node)->node.address, found->allotment.ports};
  return entry->second;
}

void Cluster::assign(const Alloc& alloc, model::Orders& orders, Coordinators& coordinators) const {
  const model::Stop* stop = alloc.stop();
  const Ref<JobVersion> version = state_.version(alloc.version);
  orders.assignments.push_back({alloc.id, version->id, alloc.slot.group, alloc.slot.index,
                                alloc.allotment, alloc.preempted,
                                stop == nullptr ? std::nullopt : std::optional(stop->urgency)});
  if (const model::EphemeralDisk& disk = version->spec.find_group(alloc.slot.group)->ephemeral_disk;
      disk.is_handed_on() && !alloc.has_started())
    orders.assignments.back().donors = donors_of(state_, alloc, disk);
  orders.assignments.back().restart_turn = alloc.restart.granted;
  if (version->spec.job_set)
    orders.assignments.back().coordinator = coordinator_for(version->job, coordinators);
  const NodeRecord* host = stop == nullptr ? nullptr : state_.node(alloc.node).get();
  if (const auto bound = host != nullptr && host->is_draining() ? host->drain->deadline_for(alloc)
                                                                : std::nullopt) {
    constexpr Duration kRoundTrip = 250ms;
    orders.assignments.back().within = std::max(*bound - state_.now() - kRoundTrip, Duration{});
  }
  if (std::ranges::find(orders.specs, version->id, &model::Spec::id) == orders.specs.end())
    orders.specs.push_back({version->id, {version, &version->spec}});
}

Cluster::Output Cluster::take_output() {
  Output output{state_.counters(), state_.take_changes(), {}};
  Coordinators coordinators;
  for (const auto& [node, words] : std::exchange(to_tell_, {})) {
    model::Orders& orders = output.orders.try_emplace(output.orders.end(), node)->second;
    orders.index = output.counters.index;
    Refs<Alloc> live;
    for (const auto& [id, word] : words) {
      switch (word) {
        case Word::kAssign:
          if (Ref<Alloc> alloc = state_.alloc(id)) live.push_back(std::move(alloc));
          break;
        case Word::kAbandon: orders.abandon.push_back(id); break;
        case Word::kHurry: orders.hurry.push_back(id); break;
        case Word::kForget: orders.forget.push_back(id); break;
        case Word::kRecorded: orders.recorded.push_back(id); break;
        case Word::kKept: orders.kept.push_back(id); break;
      }
    }
    std::ranges::sort(live, {}, &Alloc::serial);  // As placed, which is how the node admits them.
    for (const Ref<Alloc>& alloc : live) {
      if (!alloc->ended() && awaited_predecessor(*alloc) == nullptr)
        assign(*alloc, orders, coordinators);
    }
  }
  add_answers(output);
  return output;
}

}  // namespace drover::cluster
