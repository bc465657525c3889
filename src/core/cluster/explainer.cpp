#include "core/cluster/explainer.h"

#include <algorithm>
#include <set>

#include "core/cluster/deployments/progress.h"
#include "core/cluster/handover.h"
#include "core/cluster/jobs/reasons.h"
#include "core/cluster/jobs/status.h"

namespace drover::cluster {
namespace {

void add(model::Reason reason, std::vector<model::Reason>& reasons) {
  if (reasons.size() < Explainer::kMostReasons &&
      std::ranges::count(reasons, reason.message, &model::Reason::message) == 0)
    reasons.push_back(std::move(reason));
}

bool awaits_start(const Alloc& alloc, const model::Group& group) {
  return alloc.tasks.empty() ||
         std::ranges::any_of(alloc.tasks, [&](const model::TaskStatus& task) {
           const model::Task* spec = group.find_task(task.name);
           return task.state == model::TaskState::kPending && spec != nullptr &&
                  spec->hook() != model::Hook::kPoststop;
         });
}

void add_cause(const Alloc& failed, model::Reason& reason) {
  for (const model::TaskStatus& task : failed.tasks) {
    if (const model::TaskEvent* setback = task.failed ? model::latest_setback(task) : nullptr)
      reason.message += fmt::format(". Task {}: {}", quote(task.name), setback->message);
  }
}

model::Reason awaits_confirmation(const Restoration& restoration) {
  return {Code::kRestored,
          "The cluster's state was restored, and nothing starts or stops while that may undo newer "
          "changes. See: drover operator snapshot status",
          restoration.stamps.create_time,
          {},
          "drover operator snapshot confirm"};
}

// An operator's other taints are meant to last, and silence has reasons of its own.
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

}  // namespace

std::optional<model::Reason> Explainer::out_of_touch(Uuid node) const {
  const Site& site = state_.sites().of(node);
  if (cluster_.is_held()) return awaits_confirmation(*state_.restoration());
  if (site.connected || site.record->down_since) return std::nullopt;
  return {{Code::kUnreachable,
           fmt::format("Node {} is not connected, and will be down unless it returns",
                       quote(site.node().name)),
           {},
           down_at_(node),
           model::remedy("node purge", {node.short_text()})}};
}

model::Reason Explainer::awaits_turn(const NodeRecord& record) const {
  const std::string zone = record.node.zone();
  const Zones::Tally& tally = state_.zones().by_name.at(zone);
  const Cluster::ZoneOutlook outlook = cluster_.outlook_of(zone);
  const std::string subject = fmt::format("Node {} is {}", quote(record.node.name),
                                          record.down_since ? "down" : "not ready");
  model::Reason reason{Code::kZoneHeld,
                       "",
                       std::min(*record.taint_due, record.stamps.modify_time),
                       {},
                       release_command(record)};
  if (!outlook.next_turn) {
    reason.message =
        subject + (cluster_.is_in_blackout()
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
  reason.until = std::max(std::max(*outlook.next_turn, now_) + (ahead * outlook.interval()),
                          *record.taint_due);
  return reason;
}

Plan Explainer::foresee(const JobRecord& job, const Explain& explain) const {
  if (is_spent()) return {};
  Plan plan = cluster_.foresee(job, now_, explain);
  effort_ += plan.is_cut_short ? kMostEffort / 2 : plan.effort + 100;
  return plan;
}

void Explainer::add_plans(const JobRecord& job, const std::function<bool(const Alloc&)>& is_asked,
                          Reasons& reasons) const {
  if (cluster_.is_held()) {
    add(awaits_confirmation(*state_.restoration()), reasons);
    return;
  }
  const auto concerns = [&](Uuid id) { return !is_asked || (id && is_asked(*state_.alloc(id))); };
  const Refs<Eval> blocked = state_.evals_with(EvalStatus::kBlocked, job.serial);
  bool awaits_room = false;
  const Plan plan = foresee(job, [&](Uuid about, model::Reason reason) {
    if (!about && !reason.since && !blocked.empty()) reason.since = blocked[0]->stamps.create_time;
    if (about && (reason.code == Code::kBackOff || reason.code == Code::kFailed))
      add_cause(*state_.alloc(about), reason);
    // A group's lack of room comes after the waits that it causes.
    awaits_room =
        awaits_room ||
        (concerns(about) && (reason.code == Code::kBudget || reason.code == Code::kUnhealthy));
    if (concerns(about) || (!about && awaits_room)) add(std::move(reason), reasons);
  });
  const bool acts =
      std::ranges::any_of(plan.losses, concerns, &Alloc::id) ||
      std::ranges::any_of(plan.abandoned_moves, concerns) ||
      std::ranges::any_of(plan.restarts, concerns) ||
      std::ranges::any_of(plan.stops, [&](const auto& stop) { return concerns(stop.first->id); }) ||
      std::ranges::any_of(plan.in_place, concerns, &Alloc::id) ||
      std::ranges::any_of(plan.yields, [&](const auto& yield) { return concerns(yield.first); });
  if (acts || (plan.size() > 0 && !is_asked)) {
    add({Code::kScheduling, "The server is working on it"}, reasons);
  } else if (plan.is_cut_short) {  // A later pass may concern it.
    add({Code::kScheduling, fmt::format("The server is working on job {}", quote(job.key.id))},
        reasons);
  }
}

// What follows from a plan is left to that.
void Explainer::add_own(const Alloc& alloc, bool is_one_of_many, Reasons& reasons) const {
  if (alloc.ended()) return;
  if (const Ref<NodeRecord> host = state_.node(alloc.node); alloc.wanted() && host->awaits_taint())
    add(awaits_turn(*host), reasons);
  if (alloc.unknown_since) return;
  const model::Job& spec = state_.version(alloc.version)->spec;
  const model::Stop* stop = alloc.stop();
  if (stop == nullptr && alloc.waits.empty() &&
      !awaits_start(alloc, *spec.find_group(alloc.slot.group)))
    return;

  const std::string id = alloc.id.short_text();
  Reasons own = alloc.waits;
  if (const Ref<Alloc> predecessor = cluster_.awaited_predecessor(alloc)) {
    add(awaits_exit(spec, *predecessor), reasons);
    return;
  }
  if (stop != nullptr && std::ranges::count(own, Code::kStopping, &model::Reason::code) == 0) {
    own = {{Code::kStopping,
            fmt::format("Its node has yet to act on the order to stop ({})", name_of(stop->cause)),
            stop->since, stop->deadline, model::remedy("alloc stop -now", {id}, spec.namespace_)}};
  } else if (own.empty()) {
    own = {{Code::kStarting,
            fmt::format("Node {} is starting it", quote(state_.node(alloc.node)->node.name)),
            alloc.stamps.modify_time,
            {},
            model::remedy("alloc stop", {id}, spec.namespace_)}};
  }
  if (std::optional<model::Reason> silence = out_of_touch(alloc.node))
    add(*std::move(silence), reasons);
  for (model::Reason& reason : own) {
    if (is_one_of_many)
      reason.message =
          fmt::format("{} ({}): {}", model::alloc_name(spec.id, alloc.slot.group, alloc.slot.index),
                      id, reason.message);
    add(std::move(reason), reasons);
  }
}

Explanation Explainer::of(const JobRecord& job) const {
  Explanation why{"job", job.key.id, std::string(name_of(status_of(state_, job))), {}};
  if (state_.version(job.version)->spec.stop && why.state != "dead") why.state = "stopping";
  if (const Ref<SetRecord> set = state_.set(job.set);
      set != nullptr && (state_.version(job.version)->spec.stop || job.part.ruling))
    plan_set(state_, *set, now_, [&](Uuid, model::Reason reason) {
      reason.message.insert(0, fmt::format("Job set {}: ", quote(set->key.id)));
      add(std::move(reason), why.reasons);
    });
  add_plans(job, {}, why.reasons);
  for (const Ref<Alloc>& alloc : state_.allocs_of(job.serial)) {
    if (why.reasons.size() < kMostReasons) add_own(*alloc, true, why.reasons);
  }
  return why;
}

Explanation Explainer::of(const Alloc& alloc) const {
  const bool is_stopping = !alloc.wanted() && !alloc.ended() && !alloc.unknown_since;
  Explanation why{"allocation",
                  alloc.id.text(),
                  std::string(is_stopping ? "stopping" : name_of(alloc.client_status())),
                  {}};
  add_plans(
      *state_.job(alloc.slot.job), [&](const Alloc& each) { return each.id == alloc.id; },
      why.reasons);
  add_own(alloc, false, why.reasons);
  return why;
}

// Why the node takes no work, if that is not for its health.
void Explainer::add_closure(const NodeRecord& record, Reasons& reasons) const {
  const Uuid id = record.node.id;
  const bool is_ending = record.termination && record.termination->is_certain();
  if (record.termination && !record.eligible) {
    const std::string_view advice =
        record.is_draining() ? "node drain -disable" : "node eligibility -enable";
    add({Code::kTerminating, record.termination->notice.cause, record.termination->heard_at,
         record.termination->deadline(), is_ending ? "" : model::remedy(advice, {id.short_text()})},
        reasons);
  }
  const std::string hurry = model::remedy("node drain -enable -force", {id.short_text()});
  if (const Ref<Alloc> heir = heir_holding_drain(state_, record, now_)) {
    add({Code::kDraining,
         fmt::format(
             "The drain ends once allocation {} has copied its disk from here, and has started",
             heir->id.short_text()),
         record.drain->started_at, record.drain->empty_by, hurry},
        reasons);
  } else if (record.is_draining()) {
    add({Code::kDraining,
         fmt::format("The drain ends at the last exit, and the node still has {}",
                     count_of(std::ssize(state_.sites().of(id).tenants), "allocation")),
         record.drain->started_at, record.drain->empty_by,
         is_ending ? hurry : model::remedy("node drain -disable", {id.short_text()})},
        reasons);
  } else if (!record.eligible && !record.termination) {
    add({Code::kIneligible,
         "It takes no new work",
         {},
         {},
         model::remedy("node eligibility -enable", {id.short_text()})},
        reasons);
  }
}

Explanation Explainer::of(const NodeRecord& record,
                          const std::function<bool(const std::string&)>& may_see) const {
  const Uuid id = record.node.id;
  Explanation why{"node", id.text(), record.is_draining() ? "draining" : "ready", {}};
  if (record.is_unhealthy()) why.state = record.down_since ? "down" : "not ready";
  if (record.awaits_taint()) add(awaits_turn(record), why.reasons);
  for (const model::Taint& taint : record.taints) {
    if (std::optional<model::Reason> reason = awaits_removal(record, taint))
      add(*std::move(reason), why.reasons);
  }
  if (record.down_since && record.events.back().message == kNodeIsWithheld) {
    add({Code::kRestored,
         std::string(kNodeIsWithheld),
         record.events.back().time,
         {},
         "drover operator snapshot confirm"},
        why.reasons);
  } else if (record.down_since) {
    add({Code::kUnreachable, "Its heartbeats have stopped. It is collected unless it returns",
         record.down_since, *record.down_since + cluster_.config().node_gc_threshold,
         model::remedy("node purge", {id.short_text()})},
        why.reasons);
  }
  if (std::optional<model::Reason> silence = out_of_touch(id))
    add(*std::move(silence), why.reasons);
  add_closure(record, why.reasons);
  const bool is_troubled = state_.sites().of(id).troubled;
  std::set<Serial> jobs;
  for (const Ref<Alloc>& alloc : state_.allocs_on(id)) {
    if (alloc->ended() || why.reasons.size() >= kMostReasons ||
        (may_see && !may_see(state_.job(alloc->slot.job)->key.namespace_)))
      continue;
    if (is_troubled && jobs.insert(alloc->slot.job).second)
      add_plans(
          *state_.job(alloc->slot.job),
          [&](const Alloc& each) { return each.node == id && !each.ended(); }, why.reasons);
    add_own(*alloc, true, why.reasons);
  }
  return why;
}

Explanation Explainer::of(const Deployment& deployment) const {
  Explanation why{"deployment", deployment.id.text(), std::string(name_of(deployment.status)), {}};
  const Ref<Deployment> current = state_.deployment_of(deployment.job);
  if (current != nullptr && current->id == deployment.id &&
      deployment.status != DeploymentStatus::kSuccessful)
    why.reasons = of(*state_.job(deployment.job)).reasons;
  return why;
}

Explanation Explainer::of(const SetRecord& set) const {
  Explanation why{"jobset", set.key.id, std::string(set.state()), {}};
  Reasons& reasons = why.reasons;
  if (cluster_.is_held()) add(awaits_confirmation(*state_.restoration()), reasons);
  const Explain tell = [&](Uuid, model::Reason reason) { add(std::move(reason), reasons); };
  if (plan_set(state_, set, now_, tell).acts())
    add({Code::kScheduling, "The server is working on it"}, reasons);
  const auto tell_of = [&](const JobRecord& job) -> Explain {
    return [&, id = job.key.id](Uuid about, model::Reason reason) {
      if (about && (reason.code == Code::kBackOff || reason.code == Code::kFailed))
        add_cause(*state_.alloc(about), reason);
      if (!about && reason.code != Code::kGang) reason.message.insert(0, id + ": ");
      add(std::move(reason), reasons);
    };
  };
  Random random(0);
  bool acts = std::ranges::any_of(cluster_.plan_gang_of(set.serial, now_, random, tell_of),
                                  [](const auto& each) { return each.second.size() > 0; });
  for (const Ref<JobRecord>& job : state_.jobs_in(set.serial)) {
    if (reasons.size() >= kMostReasons) break;
    if (!cluster_.is_in_gang(*job)) acts |= foresee(*job, tell_of(*job)).size() > 0;
    for (const Ref<Alloc>& alloc : state_.allocs_of(job->serial)) {
      if (reasons.size() < kMostReasons) add_own(*alloc, true, reasons);
    }
  }
  if (acts) add({Code::kScheduling, "The server is working on it"}, reasons);
  return why;
}

Explanation Explainer::of_zone(const std::string& name) const {
  Explanation why{"zone", name, std::string(name_of(cluster_.outlook_of(name).state)), {}};
  for (const auto& [due, node] : state_.zones().by_name.at(name).waiting) {
    if (why.reasons.size() < kMostReasons) add(awaits_turn(*state_.node(node)), why.reasons);
  }
  return why;
}

}  // namespace drover::cluster
