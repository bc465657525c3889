// What follows from a node's word that its machine is ending.
#include "base/probe.h"
#include "cluster/cluster.h"
#include "model/validate.h"

namespace drover::cluster {

namespace {

using NoticeKind = model::TerminationNotice::Kind;

void call_off_own_drain(NodeRecord& record, Instant now) {
  if (!std::exchange(record.termination->has_drained, false) || !record.is_draining()) return;
  record.drain->status = DrainStatus::kCanceled;
  record.drain->updated_at = now;
}

// The same as the drain that is on, if that is an operator's.
DrainSpec drain_for_notice(const NodeRecord& record, Instant now) {
  if (record.is_drained_by_notice())
    return {.deadline = 0s,
            .ignore_system_jobs = true,
            .meta = {{"message", record.termination->notice.cause}}};
  DrainSpec spec = record.drain->spec;
  if (record.drain->empty_by)
    spec.deadline = std::max<Duration>(*record.drain->empty_by - now, 1ms);
  return spec;
}

}  // namespace

// brake: its node would stop whatever was placed there, over and over.
Status Cluster::check_may_reopen(const NodeRecord& record) {
  if (!record.termination || !record.termination->is_certain()) return {};
  return invalid("{}, so node {} can take no work until it is back",
                 record.termination->notice.cause, quote(record.node.name));
}

void Cluster::note_termination(Uuid node, const std::optional<model::TerminationNotice>& notice,
                               Instant now) {
  constexpr std::size_t kLongestText = 512;
  const Ref<NodeRecord> known = state_.node(node);
  const std::string id = notice ? abbreviate(notice->id, kLongestText) : "";
  if (known->termination ? notice && id == known->termination->notice.id : !notice) return;
  state_.begin_step(now);
  NodeRecord record = *known;
  if (!notice) {
    probe<"a node is back after its termination notice">();
    call_off_own_drain(record, now);
    record.eligible |= record.termination->has_cordoned;
    record.termination.reset();
    put_node(std::move(record), "The termination notice is over");
    return;
  }
  NodeTermination& termination =
      record.termination ? *record.termination : record.termination.emplace();
  termination.notice = {id, notice->kind, abbreviate(notice->cause, kLongestText),
                        std::clamp(notice->time_left, Duration{}, model::kLongestWait)};
  termination.heard_at = now;
  termination.has_cordoned |= std::exchange(record.eligible, false);
  // At a shutdown the node itself chooses what ends, and there is no time to wait for budgets.
  const bool drains = notice->kind != NoticeKind::kShutdown;
  termination.has_drained |= drains && !record.is_draining();
  put_node(record, termination.notice.cause);
  if (drains) begin_drain(*state_.node(node), drain_for_notice(record, now));
}

}  // namespace drover::cluster
