#include "core/cluster/nodes/why.h"

#include "core/cluster/allocs/handover.h"
#include "core/cluster/allocs/why.h"
#include "core/cluster/jobs/plan/reasons.h"
#include "core/cluster/jobs/why.h"
#include "core/cluster/nodes/zone_brakes.h"
#include "core/cluster/restores/hold.h"
#include "core/cluster/restores/why.h"

namespace drover::cluster {
namespace {

// Other operator taints are meant to last, and an unreachable node is explained elsewhere.
std::optional<model::Reason> awaits_removal(const NodeRecord& record, const model::Taint& taint) {
  const std::string id = record.node.id.short_text();
  model::Reason reason{Code::kTaint, "It has the taint " + taint.text(), taint.time_added};
  if (taint.key == model::kOutOfService) {
    reason.message += " until an operator removes it";
    reason.remedy = model::remedy("node taint", {id, taint.key + "-"});
    return reason;
  }
  if (!taint.is_automatic() || taint.evicts() || taint.key == model::kUnreachable)
    return std::nullopt;
  std::string cause = record.node.conditions.unfit;
  if (taint.key != model::kNotReady)
    cause =
        taint.key == model::kDiskPressure ? "it is short of disk space" : "it is short of memory";
  reason.message += fmt::format(": {}. Mend the machine, or move its work away", cause);
  reason.remedy = model::remedy("node drain -enable", {id});
  return reason;
}

// Adds why the node takes no work, apart from reasons of health.
void add_closure(const Explainer& explainer, const NodeRecord& record, Reasons& reasons) {
  const State& state = explainer.state();
  const Uuid id = record.node.id;
  const bool is_ending = record.termination && record.termination->is_certain();
  if (record.termination && !record.eligible) {
    const std::string_view advice =
        record.is_draining() ? "node drain -disable" : "node eligibility -enable";
    add_reason(
        {Code::kTerminating, record.termination->notice.cause, record.termination->heard_at,
         record.termination->deadline(), is_ending ? "" : model::remedy(advice, {id.short_text()})},
        reasons);
  }
  const std::string hurry = model::remedy("node drain -enable -force", {id.short_text()});
  if (const Ref<Alloc> heir = heir_holding_drain(state, record, explainer.now())) {
    add_reason(
        {Code::kDraining,
         fmt::format(
             "The drain ends once allocation {} has copied its disk from here, and has started",
             heir->id.short_text()),
         record.drain->started_at, record.drain->empty_by, hurry},
        reasons);
  } else if (record.is_draining()) {
    add_reason({Code::kDraining,
                fmt::format("The drain ends at the last exit, and the node still has {}",
                            count_of(std::ssize(state.sites().of(id).tenants), "allocation")),
                record.drain->started_at, record.drain->empty_by,
                is_ending ? hurry : model::remedy("node drain -disable", {id.short_text()})},
               reasons);
  } else if (!record.eligible && !record.termination) {
    add_reason({Code::kIneligible,
                "It takes no new work",
                {},
                {},
                model::remedy("node eligibility -enable", {id.short_text()})},
               reasons);
  }
}

}  // namespace

Explanation explanation_of(const Explainer& explainer, const NodeRecord& record,
                           const std::function<bool(const std::string&)>& may_see) {
  const State& state = explainer.state();
  const Uuid id = record.node.id;
  Explanation why{"node", id.text(), record.is_draining() ? "draining" : "ready", {}};
  if (record.is_unhealthy()) why.state = record.down_since ? "down" : "not ready";
  if (record.awaits_taint()) add_reason(awaits_turn(explainer, record), why.reasons);
  for (const model::Taint& taint : record.taints) {
    if (std::optional<model::Reason> reason = awaits_removal(record, taint))
      add_reason(*std::move(reason), why.reasons);
  }
  if (record.down_since && record.events.back().message == kNodeIsWithheld) {
    add_reason({Code::kRestored,
                std::string(kNodeIsWithheld),
                record.events.back().time,
                {},
                "drover operator snapshot confirm"},
               why.reasons);
  } else if (record.down_since) {
    add_reason(
        {Code::kUnreachable, "Its heartbeats have stopped. It is collected unless it returns",
         record.down_since, *record.down_since + explainer.cluster().config().node_gc_threshold,
         model::remedy("node purge", {id.short_text()})},
        why.reasons);
  }
  if (std::optional<model::Reason> silence = out_of_touch(explainer, id))
    add_reason(*std::move(silence), why.reasons);
  add_closure(explainer, record, why.reasons);
  const bool is_troubled = state.sites().of(id).troubled;
  std::set<Serial> jobs;
  for (const Ref<Alloc>& alloc : state.allocs_on(id)) {
    if (alloc->ended() || why.reasons.size() >= Explainer::kMostReasons ||
        (may_see && !may_see(state.job(alloc->slot.job)->key.namespace_)))
      continue;
    if (is_troubled && jobs.insert(alloc->slot.job).second)
      add_waits_of_plan(
          explainer, *state.job(alloc->slot.job),
          [&](const Alloc& each) { return each.node == id && !each.ended(); }, why.reasons);
    add_waits_of_alloc(explainer, *alloc, true, why.reasons);
  }
  return why;
}

Explanation explanation_of_zone(const Explainer& explainer, const std::string& name) {
  const State& state = explainer.state();
  Explanation why{
      "zone", name, std::string(name_of(outlook_of(explainer.cluster(), name).state)), {}};
  for (const auto& [due, node] : state.zones().by_name.at(name).waiting) {
    if (why.reasons.size() < Explainer::kMostReasons)
      add_reason(awaits_turn(explainer, *state.node(node)), why.reasons);
  }
  return why;
}

std::optional<model::Reason> out_of_touch(const Explainer& explainer, Uuid node) {
  const State& state = explainer.state();
  const Site& site = state.sites().of(node);
  if (state.is_held()) return awaits_confirmation(*state.restoration());
  if (site.connected || site.record->down_since) return std::nullopt;
  return {{Code::kUnreachable,
           fmt::format("Node {} is not connected, and will be down unless it returns",
                       quote(site.node().name)),
           {},
           explainer.down_at(node),
           model::remedy("node purge", {node.short_text()})}};
}

model::Reason awaits_turn(const Explainer& explainer, const NodeRecord& record) {
  const std::string zone = record.node.zone();
  const Zones::Tally& tally = explainer.state().zones().by_name.at(zone);
  const ZoneOutlook outlook = outlook_of(explainer.cluster(), zone);
  const std::string subject = fmt::format("Node {} is {}", quote(record.node.name),
                                          record.down_since ? "down" : "not ready");
  model::Reason reason{Code::kZoneHeld,
                       "",
                       std::min(*record.taint_due, record.stamps.modify_time),
                       {},
                       release_command(record)};
  if (!outlook.next_turn) {
    reason.message =
        subject + (is_in_blackout(explainer.cluster())
                       ? ", but nothing is evicted while no node at all is healthy"
                       : fmt::format(", but zone {} is held: {} of its {} nodes are unhealthy",
                                     quote(zone), tally.health.unhealthy, tally.health.nodes));
    return reason;
  }
  const auto ahead =
      std::distance(tally.waiting.begin(), tally.waiting.find({*record.taint_due, record.node.id}));
  reason.code = Code::kRateLimited;
  reason.message =
      fmt::format("{}, and is number {} in the queue of zone {}, which evicts one node every {}",
                  subject, ahead + 1, quote(zone), format_duration(outlook.interval()));
  reason.until =
      std::max(std::max(*outlook.next_turn, explainer.now()) + (ahead * outlook.interval()),
               *record.taint_due);
  return reason;
}

}  // namespace drover::cluster
