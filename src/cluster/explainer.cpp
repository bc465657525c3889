#include "cluster/explainer.h"

#include <algorithm>

#include "cluster/jobs/reasons.h"
#include "cluster/jobs/status.h"

namespace drover::cluster {
namespace {

using Code = model::Reason::Code;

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

}  // namespace

std::optional<model::Reason> Explainer::out_of_touch(Uuid node) const {
  const Site& site = state_.sites()[state_.sites().row_of(node)];
  if (site.connected || site.record->down_since) return std::nullopt;
  return {{Code::kUnreachable,
           fmt::format("Node {} is not connected, and will be down unless it returns",
                       quote(site.node().name)),
           {},
           down_at_(node),
           model::remedy("node purge", {node.short_text()})}};
}

void Explainer::add_plans(const JobRecord& job, std::optional<Uuid> alloc, Reasons& reasons) const {
  const Refs<Eval> blocked = state_.evals_with(EvalStatus::kBlocked, job.serial);
  const Plan plan = cluster_.foresee(job, now_, [&](Uuid about, model::Reason reason) {
    if (!about && !reason.since && !blocked.empty()) reason.since = blocked[0]->stamps.create_time;
    if (alloc.value_or(about) == about) add(std::move(reason), reasons);
  });
  if (alloc ? std::ranges::count(plan.losses, alloc, &Alloc::id) > 0 : plan.size() > 0)
    add({Code::kScheduling, "The server is working on it"}, reasons);
}

// What follows from a plan is left to that.
void Explainer::add_own(const Alloc& alloc, bool is_one_of_many, Reasons& reasons) const {
  if (alloc.ended() || alloc.unknown_since) return;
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
  add_plans(job, std::nullopt, why.reasons);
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
  if (alloc.ended() || alloc.unknown_since)
    add_plans(*state_.job(alloc.slot.job), alloc.id, why.reasons);
  add_own(alloc, false, why.reasons);
  return why;
}

Explanation Explainer::of(const NodeRecord& record) const {
  const Uuid id = record.node.id;
  Explanation why{"node", id.text(), record.down_since ? "down" : "ready", {}};
  if (record.down_since) {
    add({Code::kUnreachable, "Its heartbeats have stopped. It is collected unless it returns",
         record.down_since, *record.down_since + cluster_.config().node_gc_threshold,
         model::remedy("node purge", {id.short_text()})},
        why.reasons);
  }
  if (std::optional<model::Reason> silence = out_of_touch(id))
    add(*std::move(silence), why.reasons);
  if (!record.eligible)
    add({Code::kIneligible,
         "It takes no new work",
         {},
         {},
         model::remedy("node eligibility -enable", {id.short_text()})},
        why.reasons);
  for (const Ref<Alloc>& alloc : state_.allocs_on(id)) {
    if (alloc->unknown_since && why.reasons.size() < kMostReasons)
      add_plans(*state_.job(alloc->slot.job), alloc->id, why.reasons);
    add_own(*alloc, true, why.reasons);
  }
  return why;
}

}  // namespace drover::cluster
