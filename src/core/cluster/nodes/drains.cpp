#include "core/cluster/nodes/drains.h"

#include "core/cluster/allocs/stops.h"
#include "core/cluster/nodes/changes.h"
#include "core/cluster/nodes/requests.h"
#include "core/cluster/nodes/terminations.h"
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

Status drain_node(Cluster& cluster, Uuid node, const DrainSpec& spec, Instant now) {
  if (spec.deadline > model::kLongestWait)
    return invalid("a drain's deadline is at most {}", format_duration(model::kLongestWait));
  NodeRecord record = TRY(visible_node(cluster.state(), node));
  cluster.begin_step(now);
  if (record.termination && !spec.is_nodes_own)
    record.termination->has_cordoned = record.termination->has_drained = false;
  begin_drain(cluster, std::move(record), spec);
  return {};
}

void begin_drain(Cluster& cluster, NodeRecord record, DrainSpec spec) {
  const State& state = cluster.state();
  const Uuid node = record.node.id;
  const Instant now = cluster.now();
  if (record.termination && !record.termination->has_drained)
    record.termination->operators_drain = Drain{.spec = spec, .updated_at = now};
  // A drain cannot outlast its machine's deadline, or spare system jobs from it.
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
        *drain.empty_by - reserve_for_system_jobs(state, state.sites().of(node), spec);
  }
  drain.has_cordoned = record.eligible || (is_update && record.drain->has_cordoned);
  record.drain = std::move(drain);
  record.eligible = false;
  put_node(cluster, std::move(record),
           is_update ? "Node drain strategy updated" : "Node drain strategy set");
  // Stops that are under way are bound by the deadline too.
  for (const Ref<Alloc>& alloc : state.allocs_on(node)) {
    if (!alloc->ended() && !alloc->wanted())
      order_stop(cluster, *alloc, alloc->stop()->cause, alloc->stop()->urgency);
  }
}

Status cancel_drain(Cluster& cluster, Uuid node, bool make_eligible, const StringMap& meta,
                    Instant now) {
  NodeRecord record = TRY(visible_node(cluster.state(), node));
  if (!record.is_draining() && (!make_eligible || !record.drain || meta.empty()))
    return make_eligible ? set_eligibility(cluster, node, true, now) : Status();
  TRY(check_may_reopen(record));
  cluster.begin_step(now);
  if (record.is_draining()) {
    record.drain->status = DrainStatus::kCanceled;
    record.drain->updated_at = now;
  }
  for (const auto& [key, value] : meta) record.drain->spec.meta[key] = value;
  record.eligible = make_eligible;
  if (record.termination)
    record.termination->has_cordoned = record.termination->has_drained = false;
  put_node(cluster, std::move(record), "Node drain disabled");
  return {};
}

}  // namespace drover::cluster
