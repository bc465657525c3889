#include "core/cluster/nodes/terminations.h"

#include "base/probe.h"
#include "core/cluster/nodes/changes.h"
#include "core/cluster/nodes/drains.h"
#include "model/validate.h"

namespace drover::cluster {
namespace {

using NoticeKind = model::TerminationNotice::Kind;

void call_off_own_drain(NodeRecord& record, Instant now) {
  if (!std::exchange(record.termination->has_drained, false) || !record.is_draining()) return;
  record.drain->status = DrainStatus::kCanceled;
  record.drain->updated_at = now;
}

// The drain to request for a notice. An operator's drain that is under way keeps its settings.
DrainSpec drain_for_notice(const NodeRecord& record, Instant now) {
  if (record.is_drained_by_notice())
    return {.deadline = 0s,
            .ignore_system_jobs = true,
            .meta = {{"message", record.termination->notice.cause}}};
  const Drain asked = record.termination->operators_drain.value_or(*record.drain);
  DrainSpec spec = asked.spec;
  if (spec.deadline > 0s)
    spec.deadline = std::max<Duration>(asked.updated_at + spec.deadline - now, 1ms);
  return spec;
}

bool is_news(const std::optional<NodeTermination>& known,
             const std::optional<model::TerminationNotice>& notice, Instant now) {
  if (!known || !notice) return known || notice;
  return known->notice.id != notice->id ||
         (known->is_certain() &&
          now + notice->time_left < *known->deadline() - model::kLeastChangeOfNotice);
}

// Ties a drain that the agent requested before a shutdown to the notice, so that both end together.
void take_over_own_drain(NodeRecord& record) {
  if (!record.drain || !record.drain->spec.is_nodes_own ||
      !std::exchange(record.drain->has_cordoned, false))
    return;
  record.termination->has_cordoned = record.termination->has_drained = true;
}

void end_termination(Cluster& cluster, NodeRecord record) {
  probe<"a node is back after its termination notice">();
  const Uuid node = record.node.id;
  call_off_own_drain(record, cluster.now());
  const bool was_tightened = record.is_draining() && record.termination->operators_drain;
  const DrainSpec asked = was_tightened ? drain_for_notice(record, cluster.now()) : DrainSpec{};
  record.eligible |= record.termination->has_cordoned;
  record.termination.reset();
  put_node(cluster, std::move(record), "The termination notice is over");
  if (was_tightened) begin_drain(cluster, *cluster.state().node(node), asked);
}

}  // namespace

Status check_may_reopen(const NodeRecord& record) {
  if (!record.termination || !record.termination->is_certain()) return {};
  return invalid("{}, so node {} can take no work until it is back",
                 record.termination->notice.cause, quote(record.node.name));
}

void note_termination(Cluster& cluster, Uuid node, std::optional<model::TerminationNotice> notice,
                      Instant now) {
  const State& state = cluster.state();
  constexpr std::size_t kLongestText = 512;
  if (notice)
    notice = {abbreviate(notice->id, kLongestText), notice->kind,
              abbreviate(notice->cause, kLongestText),
              std::clamp(notice->time_left, Duration{}, model::kLongestWait)};
  if (!is_news(state.node(node)->termination, notice, now)) return;
  cluster.begin_step(now);
  NodeRecord record = *state.node(node);
  if (!notice) {
    end_termination(cluster, std::move(record));
    return;
  }
  NodeTermination& termination =
      record.termination ? *record.termination : record.termination.emplace();
  termination.notice = *notice;
  termination.heard_at = now;
  termination.has_cordoned |= std::exchange(record.eligible, false);
  // At a shutdown the node itself chooses what ends, and there is no time to wait for budgets.
  const bool drains = notice->kind != NoticeKind::kShutdown;
  if (!drains) take_over_own_drain(record);
  termination.has_drained |= drains && !record.is_draining();
  put_node(cluster, record, notice->cause);
  if (drains) begin_drain(cluster, *state.node(node), drain_for_notice(record, now));
}

}  // namespace drover::cluster
