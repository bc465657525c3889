// Requests to move work: drains and rebalances. The moves themselves are planned in jobs/moves.cpp.

#include <algorithm>

#include "core/cluster/cluster.h"
#include "core/cluster/disruption/rebalance.h"
#include "core/cluster/handover.h"
#include "model/validate.h"

namespace drover::cluster {
namespace {

// How long before the deadline system jobs must begin to stop.
Duration reserve_for_system_jobs(const State& state, const Site& site, const DrainSpec& spec) {
  Duration reserve{};
  for (const Alloc* tenant : site.tenants) {
    if (!tenant->slot.node || spec.ignore_system_jobs) continue;
    reserve = std::max(reserve, model::system_share(state.group_of(*tenant), site.max_kill_timeout,
                                                    spec.deadline));
  }
  return reserve;
}

}  // namespace

Status Cluster::drain_node(Uuid node, const DrainSpec& spec, Instant now) {
  if (spec.deadline > model::kLongestWait)
    return invalid("a drain's deadline is at most {}", format_duration(model::kLongestWait));
  NodeRecord record = TRY(visible_node(node));
  state_.begin_step(now);
  if (record.termination && !spec.is_nodes_own)
    record.termination->has_cordoned = record.termination->has_drained = false;
  begin_drain(std::move(record), spec);
  return {};
}

void Cluster::begin_drain(NodeRecord record, DrainSpec spec) {
  const Uuid node = record.node.id;
  const Instant now = state_.now();
  if (record.termination && !record.termination->has_drained)
    record.termination->operators_drain = Drain{.spec = spec, .updated_at = now};
  // No drain can outlast its machine, or spare anything from that end.
  if (record.termination &&
      record.termination->notice.kind == model::TerminationNotice::Kind::kDeadline) {
    const Duration left = std::max<Duration>(*record.termination->deadline() - now, 1ms);
    if (spec.deadline == 0s || spec.deadline > left) spec.deadline = left;
    spec.ignore_system_jobs = false;
  }
  const bool is_update = record.is_draining();
  Drain drain{spec, DrainStatus::kDraining, is_update ? record.drain->started_at : now, now};
  if (spec.deadline > 0s) {
    drain.empty_by = now + spec.deadline;
    drain.system_from =
        *drain.empty_by - reserve_for_system_jobs(state_, state_.sites().of(node), spec);
  }
  drain.has_cordoned = record.eligible || (is_update && record.drain->has_cordoned);
  record.drain = std::move(drain);
  record.eligible = false;
  put_node(std::move(record),
           is_update ? "Node drain strategy updated" : "Node drain strategy set");
  // Stops that are under way are bound by the deadline too.
  for (const Ref<Alloc>& alloc : state_.allocs_on(node)) {
    if (!alloc->ended() && !alloc->wanted())
      order_stop(*alloc, alloc->stop()->cause, alloc->stop()->urgency);
  }
}

Status Cluster::cancel_drain(Uuid node, bool make_eligible, const StringMap& meta, Instant now) {
  NodeRecord record = TRY(visible_node(node));
  if (!record.is_draining() && (!make_eligible || !record.drain || meta.empty()))
    return make_eligible ? set_eligibility(node, true, now) : Status();
  TRY(check_may_reopen(record));
  state_.begin_step(now);
  if (record.is_draining()) {
    record.drain->status = DrainStatus::kCanceled;
    record.drain->updated_at = now;
  }
  for (const auto& [key, value] : meta) record.drain->spec.meta[key] = value;
  record.eligible = make_eligible;
  if (record.termination)
    record.termination->has_cordoned = record.termination->has_drained = false;
  put_node(std::move(record), "Node drain disabled");
  return {};
}

// exit-releases: a drain is complete at the last exit or loss, not at the last order.
void Cluster::review_node(Uuid id) {
  const Ref<NodeRecord> known = state_.node(id);
  if (known == nullptr || known->purged) return;
  const std::vector<const Alloc*> tenants = state_.sites().of(id).tenants;
  NodeRecord record = *known;
  if (record.is_draining() && std::ranges::all_of(tenants, [&](const Alloc* tenant) {
        return record.drain->spares(*tenant);
      })) {
    if (heir_holding_drain(state_, record, state_.now()) != nullptr) {
      constexpr Duration kLookAgainAfter = 250ms;
      later_reviews_.emplace(
          std::min(state_.now() + kLookAgainAfter, record.drain->empty_by.value_or(Instant::max())),
          id);
      return;
    }
    record.drain->status = DrainStatus::kComplete;
    record.drain->updated_at = state_.now();
    put_node(std::move(record), "Node drain complete");
  } else if (record.down_since && !record.vacant_since && tenants.empty()) {
    record.vacant_since = state_.now();
    state_.put(std::move(record));
    zones_due_ = state_.now();
  } else if (record.is_draining() && std::ranges::all_of(tenants, [](const Alloc* tenant) {
               return static_cast<bool>(tenant->slot.node);
             })) {
    for (const Alloc* tenant : tenants) mark(tenant->slot.job, "node-drain");
  }
}

Result<std::size_t> Cluster::rebalance_job(const model::JobKey& key, Instant now) {
  return begin_rebalance(key, TRY(choose_rebalance(key, now)), now);
}

Result<Cluster::Moves> Cluster::choose_rebalance(const model::JobKey& key, Instant now) {
  const Ref<JobRecord> job = state_.job(key);
  if (job == nullptr) return not_found("job not found");
  const PlanInput input = input_for(*job, now);
  if (input.spec.type != "service" || input.spec.stop)
    return invalid("only a service that is not stopped can be rebalanced");
  return choose_moves(input, random_);
}

Result<std::size_t> Cluster::begin_rebalance(const model::JobKey& key, const Moves& moves,
                                             Instant now) {
  const Ref<JobRecord> job = state_.job(key);
  if (job == nullptr) return not_found("job not found");
  state_.begin_step(now);
  for (const Ref<Alloc>& old : state_.allocs_of(job->serial)) {
    const Uuid* chosen = lookup(moves, old->id);
    const Uuid target = chosen == nullptr ? Uuid{} : *chosen;
    if (!old->wanted() || old->yields != model::Yield::kNone || old->move_to == target) continue;
    Alloc alloc = *old;
    alloc.move_to = target;
    state_.put(std::move(alloc));
  }
  mark(job->serial, "alloc-stop");
  return moves.size();
}

}  // namespace drover::cluster
