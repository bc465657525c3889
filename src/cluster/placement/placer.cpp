#include "cluster/placement/placer.h"

#include <algorithm>
#include <cmath>

#include "cluster/placement/feasibility.h"
#include "model/constraint.h"

namespace drover::cluster {
namespace {

// Nomad's bin-packing score, from 0 for an empty node to 1 for a full one.
double fullness(const model::Capacity& used, const model::Capacity& usable) {
  const auto free_share = [](std::int64_t taken, std::int64_t total) {
    return 1 - (static_cast<double>(taken) / static_cast<double>(total));
  };
  return (20 - std::pow(10, free_share(used.cpu, usable.cpu)) -
          std::pow(10, free_share(used.memory_mb, usable.memory_mb))) /
         18;
}

}  // namespace

Placer::Placer(const State& state, const std::set<Uuid>& connected, const model::Job& job,
               const Refs<Alloc>& holders, Random& random)
    : job_(job), random_(random) {
  for (const Uuid id : connected) {
    Ref<NodeRecord> record = state.node(id);
    if (!in_pool(record->node, job)) continue;
    ++nodes_in_pool_;
    if (in_datacenters(record->node, job))
      candidates_.push_back({std::move(record), state.load_on(id), {}, {}});
  }
  for (const Ref<Alloc>& alloc : holders) {
    if (Candidate* candidate = find(alloc->node)) ++candidate->own[alloc->group];
  }
}

Placer::Candidate* Placer::find(Uuid node) {
  const auto id_of = [](const Candidate& candidate) { return candidate.record->node.id; };
  const auto found = std::ranges::lower_bound(candidates_, node, {}, id_of);
  return found != candidates_.end() && id_of(*found) == node ? &*found : nullptr;
}

const std::string& Placer::broken_rule_on(Candidate& candidate, const model::Group& group) const {
  const auto [rule, is_new] = candidate.broken_rules.try_emplace(group.name);
  if (is_new) rule->second = broken_rule(candidate.record->node, job_, group);
  return rule->second;
}

// How many of the allocations here `distinct_hosts` keeps apart from the group's.
int Placer::rivals(const Candidate& candidate, const model::Group& group) const {
  int count = 0;
  for (const auto& [name, allocs] : candidate.own) {
    if (wants_distinct_hosts(job_.constraints) ||
        (name == group.name && wants_distinct_hosts(group.constraints))) {
      count += allocs;
    }
  }
  return count;
}

void Placer::vacate(const Alloc& alloc) {
  Candidate* candidate = find(alloc.node);
  if (candidate == nullptr) return;
  candidate->load.wanted.remove(alloc.demand, alloc.ports);
  --candidate->own[alloc.group];
}

bool Placer::may_stay(const Alloc& alloc, const model::Group& group) {
  Candidate* candidate = find(alloc.node);
  return candidate != nullptr && broken_rule_on(*candidate, group).empty() &&
         rivals(*candidate, group) <= 1;
}

Result<std::vector<model::Port>> Placer::assign_ports(const Candidate& candidate,
                                                      const model::Group& group) {
  std::vector<model::Port> ports = group.ports();
  if (ports.empty()) return ports;
  const model::Node& node = candidate.record->node;
  const std::vector<int> reserved =
      model::parse_port_ranges(node.reserved_ports).value_or(std::vector<int>{});
  std::set<int> taken(reserved.begin(), reserved.end());
  const int span = node.max_dynamic_port - node.min_dynamic_port + 1;
  for (model::Port& port : ports) {
    if (port.value != 0 && !port.ignore_collision &&
        (taken.contains(port.value) || candidate.load.wanted.ports.contains(port.value))) {
      return invalid("network: reserved port collision {}={}", port.label, port.value);
    }
    const auto offset = static_cast<int>(random_.below(span));
    for (int tried = 0; port.value == 0; ++tried) {
      if (tried >= span) return invalid("network: dynamic port selection failed");
      const int value = node.min_dynamic_port + ((offset + tried) % span);
      if (!taken.contains(value) && !candidate.load.held.ports.contains(value)) port.value = value;
    }
    taken.insert(port.value);
  }
  return ports;
}

std::optional<Placer::Pick> Placer::best_pick(const model::Group& group,
                                              PlacementFailure& failure) {
  const model::Capacity demand = model::demand_of(group);
  std::optional<Pick> best;
  std::pair<bool, double> best_rank;  // Room that is free now beats room that is being vacated.
  for (Candidate& candidate : candidates_) {
    const model::Node& node = candidate.record->node;
    ++failure.available[node.datacenter];
    const model::Capacity used = candidate.load.wanted.capacity + demand;
    if (const std::string& rule = broken_rule_on(candidate, group); !rule.empty()) {
      ++failure.filtered[rule];
    } else if (rivals(candidate, group) > 0) {
      ++failure.filtered[std::string(model::kDistinctHosts)];
    } else if (const std::string_view lacking = used.excess_over(node.usable()); !lacking.empty()) {
      ++failure.exhausted[std::string(lacking)];
    } else if (auto ports = assign_ports(candidate, group); !ports) {
      ++failure.exhausted[ports.error().message];
    } else {
      double score = fullness(used, node.usable());
      if (const int siblings = candidate.own[group.name]; siblings > 0) {
        score = (score - (static_cast<double>(siblings + 1) / group.count)) / 2;
      }
      const bool free_now =
          (candidate.load.held.capacity + demand).excess_over(node.usable()).empty();
      if (best && std::pair(free_now, score) <= best_rank) continue;
      best = Pick{node.id, *std::move(ports)};
      best_rank = {free_now, score};
    }
  }
  return best;
}

tl::expected<Placer::Pick, PlacementFailure> Placer::place(const model::Group& group,
                                                           const Alloc* replaced) {
  if (replaced != nullptr) vacate(*replaced);
  PlacementFailure failure{.group = group.name, .nodes_in_pool = nodes_in_pool_};
  const std::optional<Pick> pick = best_pick(group, failure);
  if (!pick) {
    if (Candidate* home = replaced == nullptr ? nullptr : find(replaced->node)) {
      home->load.wanted.add(replaced->demand, replaced->ports);
      ++home->own[replaced->group];
    }
    return tl::unexpected(std::move(failure));
  }
  Candidate& chosen = *find(pick->node);
  chosen.load.wanted.add(model::demand_of(group), pick->ports);
  chosen.load.held.add(model::demand_of(group), pick->ports);
  ++chosen.own[group.name];
  return *pick;
}

}  // namespace drover::cluster
