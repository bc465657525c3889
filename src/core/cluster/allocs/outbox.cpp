#include "core/cluster/allocs/outbox.h"

#include "base/probe.h"
#include "core/cluster/allocs/handover.h"
#include "core/cluster/sets/members.h"

namespace drover::cluster {
namespace {

struct Outbox final : Module {
  [[nodiscard]] bool has_output(const Cluster&) const override { return !words.empty(); }
  void add_output(const Cluster& cluster, Output& output) override;

  std::map<Uuid, std::map<Uuid, OrderKind>> words;  // By node, then by allocation.
};

using Coordinators = std::map<Serial, model::Address>;  // By set, as far as looked up.

// A predecessor that never started may not have taken the disk over, so its donors count too.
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

const model::Address& coordinator_for(const State& state, Serial job, Coordinators& known) {
  const auto [entry, is_new] = known.try_emplace(state.job(job)->set);
  if (const Ref<Alloc> found = is_new ? coordinator_of(state, *state.set(entry->first)) : nullptr)
    entry->second = address_of_member(state, *found);
  return entry->second;
}

void add_assignment(const State& state, const Alloc& alloc, model::Orders& orders,
                    Coordinators& coordinators) {
  const model::Stop* stop = alloc.stop();
  const Ref<JobVersion> version = state.version(alloc.version);
  orders.assignments.push_back({alloc.id, version->id, alloc.slot.group, alloc.slot.index,
                                alloc.allotment, alloc.preempted,
                                stop == nullptr ? std::nullopt : std::optional(stop->urgency)});
  if (const model::EphemeralDisk& disk = version->spec.find_group(alloc.slot.group)->ephemeral_disk;
      disk.is_handed_on() && !alloc.has_started())
    orders.assignments.back().donors = donors_of(state, alloc, disk);
  orders.assignments.back().restart_turn = alloc.restart.granted;
  if (version->spec.job_set)
    orders.assignments.back().coordinator = coordinator_for(state, version->job, coordinators);
  const NodeRecord* host = stop == nullptr ? nullptr : state.node(alloc.node).get();
  if (const auto bound = host != nullptr && host->is_draining() ? host->drain->deadline_for(alloc)
                                                                : std::nullopt) {
    constexpr Duration kRoundTrip = 250ms;
    orders.assignments.back().within = std::max(*bound - state.now() - kRoundTrip, Duration{});
  }
  if (std::ranges::find(orders.specs, version->id, &model::Spec::id) == orders.specs.end())
    orders.specs.push_back({version->id, {version, &version->spec}});
}

void Outbox::add_output(const Cluster& cluster, Output& output) {
  const State& state = cluster.state();
  Coordinators coordinators;
  for (const auto& [node, by_alloc] : std::exchange(words, {})) {
    model::Orders& orders = output.orders.try_emplace(output.orders.end(), node)->second;
    orders.index = output.counters.index;
    Refs<Alloc> live;
    for (const auto& [id, word] : by_alloc) {
      switch (word) {
        case OrderKind::kAssign:
          if (Ref<Alloc> alloc = state.alloc(id)) live.push_back(std::move(alloc));
          break;
        case OrderKind::kAbandon: orders.abandon.push_back(id); break;
        case OrderKind::kHurry: orders.hurry.push_back(id); break;
        case OrderKind::kForget: orders.forget.push_back(id); break;
        case OrderKind::kRecorded: orders.recorded.push_back(id); break;
        case OrderKind::kKept: orders.kept.push_back(id); break;
      }
    }
    // Placement order, which is the order in which the node admits them.
    std::ranges::sort(live, {}, &Alloc::serial);
    for (const Ref<Alloc>& alloc : live) {
      if (!alloc->ended() && awaited_predecessor(state, *alloc) == nullptr)
        add_assignment(state, *alloc, orders, coordinators);
    }
  }
}

}  // namespace

void add_outbox(Cluster& cluster) { cluster.add_module<Outbox>(); }

void open_outbox(Cluster& cluster, Uuid node) {
  cluster.edit_state().set_connected(node, true);
  cluster.module<Outbox>().words[node].clear();
}

void close_outbox(Cluster& cluster, Uuid node) {
  if (cluster.state().sites().find(node)) cluster.edit_state().set_connected(node, false);
  cluster.module<Outbox>().words.erase(node);
}

void tell(Cluster& cluster, Uuid node, Uuid alloc, OrderKind word) {
  if (cluster.state().sites().of(node).connected)
    cluster.module<Outbox>().words[node][alloc] = word;
}

Ref<Alloc> put_and_order(Cluster& cluster, Alloc alloc) {
  tell(cluster, alloc.node, alloc.id, OrderKind::kAssign);
  return cluster.put(std::move(alloc));
}

// one-holder: a successor starts after its predecessor's exit or loss. On one machine the node
// enforces that; across two, the server withholds the successor's assignment.
Ref<Alloc> awaited_predecessor(const State& state, const Alloc& alloc) {
  if (!alloc.wanted() || !alloc.tasks.empty()) return nullptr;
  for (Ref<Alloc>& other : state.allocs_in(alloc.slot)) {
    if (other->ended() || other->wanted() || other->node == alloc.node) continue;
    probe<"a successor waits for its predecessor on another node">();
    return std::move(other);
  }
  return nullptr;
}

}  // namespace drover::cluster
