// What nodes report, and what an allocation's end means for its slot.

#include <algorithm>

#include "base/probe.h"
#include "core/cluster/cluster.h"
#include "core/cluster/disruption/health.h"
#include "core/cluster/handover.h"
#include "core/cluster/jobs/retries.h"

namespace drover::cluster {

using model::Outcome;

namespace {

// A pod's own deadline is one more failure for its Job to count.
bool allows_retry(model::Mishap mishap, const model::Job& spec) {
  return mishap == model::Mishap::kNone || spec.task_groups[0].pod;
}

// Its successor could not start before this end, so that one's healthy_deadline runs from here.
void restart_trial_after(State& state, const Alloc& ended) {
  const Ref<Alloc> next = ended.next ? state.alloc(ended.next) : nullptr;
  if (next == nullptr || !next->trial.deployment || !next->wanted() || next->has_started()) return;
  Alloc successor = *next;
  successor.trial.since = state.now();
  state.put(std::move(successor));
}

}  // namespace

void Cluster::node_reported(Uuid node, const std::vector<model::Report>& reports, Instant now) {
  state_.begin_step(now);
  for (const model::Report& report : reports) apply_report(node, report);
}

// Tells the node what to do with an allocation that has ended, there or here.
void Cluster::acknowledge(const Alloc& known, const model::Report& report) {
  if (report.outcome) {
    const bool has_finished =
        report.outcome == Outcome::kSucceeded && state_.version(known.version)->spec.is_batch();
    tell(known.node, known.id,
         !has_finished && is_disk_wanted(state_, known) ? Word::kKept : Word::kRecorded);
  } else if (known.ended()) {
    tell(known.node, known.id, Word::kAbandon);
  }
}

void Cluster::apply_report(Uuid node, const model::Report& report) {
  const Ref<Alloc> known = state_.alloc(report.id);
  if (known == nullptr) note_unknown(node, report);
  const bool is_its_own = known != nullptr && known->node == node;
  subscribe(node, report, is_its_own ? known.get() : nullptr);
  if (!is_its_own) return;
  acknowledge(*known, report);
  const bool ends = report.outcome && !known->ended();
  const bool is_behind = report.spec && report.spec != state_.version(known->version)->id;
  const bool checks_fail = report.checks_fail || (is_behind && known->checks_fail);
  const bool is_news =
      std::tie(known->tasks, known->waits, known->services, known->checks_fail,
               known->restart.asked) !=
      std::tie(report.tasks, report.waits, report.services, checks_fail, report.restart_asked);
  if (!ends && (!is_news || (known->ended() && !report.outcome))) return;
  Alloc alloc = *known;
  alloc.tasks = report.tasks;
  alloc.waits = report.waits;
  alloc.services = report.services;
  alloc.checks_fail = checks_fail;
  if (std::exchange(alloc.restart.asked, report.restart_asked) != report.restart_asked) {
    if (alloc.restart.is_awaited()) alloc.restart.asked_at = state_.now();
    mark(alloc.slot.job, "node-update");
  }
  if (ends) {
    end(std::move(alloc), *report.outcome,
        report.timed_out ? model::Mishap::kTimedOut : model::Mishap::kNone);
    return;
  }
  // outcome: a lost allocation stays lost. But if it did finish, its work need not be done again.
  if (report.outcome == Outcome::kSucceeded && speaks_for_slot(alloc)) {
    probe<"a lost allocation turns out to have finished">();
    settle_slot(alloc, Outcome::kSucceeded, false);
    mark(alloc.slot.job, "node-update");
  }
  if (alloc.wanted() && alloc.has_started()) alloc.phase = model::Running{};
  note_health(alloc, *known);
  note_member_change(*known, alloc);
  const Ref<Alloc> stored = state_.put(std::move(alloc));
  if (stored->has_started() && !known->has_started() && stored->previous)
    release_disks(state_.allocs_in(stored->slot));
}

// Lets their nodes collect those that were kept for their disks, and need no longer be.
void Cluster::release_disks(const Refs<Alloc>& allocs) {
  for (const Ref<Alloc>& donor : allocs) {
    if (!donor->ended() || !state_.group_of(*donor).ephemeral_disk.is_handed_on() ||
        is_disk_wanted(state_, *donor))
      continue;
    // A lost one may still run, and its node must then hear that it is abandoned.
    const bool may_run = std::ranges::any_of(donor->tasks, [](const model::TaskStatus& task) {
      return task.state != model::TaskState::kDead;
    });
    if (!may_run) tell(donor->node, donor->id, Word::kRecorded);
  }
}

bool Cluster::minds_health(Serial job) const {
  return agenda_.awaits_health(job) || active_deployment(job) != nullptr;
}

void Cluster::note_health(Alloc& alloc, const Alloc& before) {
  const model::Group& group = state_.group_of(alloc);
  const bool is_up =
      alloc.has_started() && std::ranges::all_of(alloc.tasks, [&](const model::TaskStatus& task) {
        const model::Task* spec = group.find_task(task.name);
        if (task.state == model::TaskState::kRunning || spec == nullptr) return true;
        return spec->hook() == model::Hook::kPoststop ||
               (task.state == model::TaskState::kDead && !task.failed && spec->lifecycle &&
                !spec->is_sidecar());
      });
  const bool has_restarted = !std::ranges::equal(
      alloc.tasks, before.tasks, {}, &model::TaskStatus::restarts, &model::TaskStatus::restarts);
  if (is_up != alloc.running_since.has_value() || has_restarted)
    alloc.running_since = is_up ? std::optional(state_.now()) : std::nullopt;
  if (before.checks_fail && !alloc.checks_fail) alloc.checks_pass_since = state_.now();
  const Serial job = alloc.slot.job;
  if ((alloc.running_since == before.running_since && alloc.checks_fail == before.checks_fail) ||
      !minds_health(job))
    return;
  // One that has only just come up gives its deployment nothing to do before it is proven.
  const bool is_on_trial = !agenda_.awaits_health(job) && !alloc.trial.is_healthy &&
                           alloc.trial.deployment == state_.deployment_of(job)->id &&
                           !proven_at(before, group);
  const std::optional<Instant> moment = is_on_trial ? proven_at(alloc, group) : std::nullopt;
  if (moment) agenda_.wake_by(job, alloc.priority, *moment);
  if (!is_on_trial) mark(job, "node-update");
}

// Whether the allocation's own end says how its slot stands.
bool Cluster::speaks_for_slot(const Alloc& alloc) const {
  const Ref<JobRecord> job = state_.job(alloc.slot.job);
  const model::Job& current = state_.version(job->version)->spec;
  const Ref<Deployment> deployment = state_.deployment_of(job->serial);
  if (alloc.version != job->version &&
      (deployment == nullptr || !deployment->holds(alloc.slot.group)) &&
      !same_work(state_.version(alloc.version)->spec, current, alloc.slot.group))
    return false;
  if (alloc.slot.index >= current.find_group(alloc.slot.group)->count) return false;
  if (alloc.wanted() && alloc.yields != model::Yield::kNone) return false;
  return alloc.wanted() || (current.is_batch() && alloc.version >= job->run_since &&
                            std::ranges::none_of(state_.allocs_in(alloc.slot), &Alloc::wanted));
}

// brake: false if the group's policy allows no more.
bool Cluster::charge_retry(Slot& slot, Alloc& alloc) {
  if (!slot.retries.empty() && slot.retries.back().failed == alloc.id) {  // It was unhealthy first.
    slot.standing = Standing::kRetrying;
    return true;
  }
  const Ref<JobRecord> job = state_.job(alloc.slot.job);
  const model::Job& spec = state_.version(job->version)->spec;
  const auto& policy = spec.find_group(alloc.slot.group)->reschedule_policy;
  if (!policy || spec.stop || !add_retry(slot.retries, *policy, alloc, state_.now())) return false;
  slot.standing = Standing::kRetrying;
  alloc.followup_eval = open_eval(*job, "alloc-failure", slot.retries.back().at)->id;
  return true;
}

Standing Cluster::settle_slot(Alloc& alloc, Outcome outcome, bool may_retry) {
  const Ref<Slot> known = state_.slot(alloc.slot);
  if (known != nullptr && known->standing == Standing::kSucceeded) return known->standing;
  Slot slot = known == nullptr ? Slot{.key = alloc.slot} : *known;
  slot.standing = outcome == Outcome::kSucceeded ? Standing::kSucceeded : Standing::kFailed;
  if (may_retry) charge_retry(slot, alloc);
  return state_.put(std::move(slot))->standing;
}

// Whether its successor needs nothing from its end but the order to start.
bool Cluster::has_handed_over(const Alloc& alloc) const {
  const Ref<Alloc> next = alloc.next && !alloc.wanted() ? state_.alloc(alloc.next) : nullptr;
  return next != nullptr && next->wanted() && !next->move_to &&
         next->version == state_.job(alloc.slot.job)->version &&
         !state_.sites().of(next->node).troubled;
}

void Cluster::end(Alloc alloc, Outcome outcome, model::Mishap mishap) {
  // Success counts even if an order to stop was on its way. A failure by then is not charged.
  const bool failed = outcome == Outcome::kFailed && alloc.wanted();
  const bool settles = (outcome == Outcome::kSucceeded || failed) && speaks_for_slot(alloc);
  const bool may_retry = failed && allows_retry(mishap, state_.version(alloc.version)->spec);
  const bool is_over = settles && settle_slot(alloc, outcome, may_retry) != Standing::kRetrying;
  // It was a successor that failed, and this one has done nothing wrong.
  if (const Ref<Slot> slot = state_.slot(alloc.slot);
      !settles && alloc.yields == model::Yield::kNone && slot != nullptr &&
      slot->standing == Standing::kFailed && !alloc.next)
    state_.erase(slot);
  const bool is_stopped = state_.version(state_.job(alloc.slot.job)->version)->spec.stop;
  // Its place may be what another of the job's allocations had to keep away from.
  const bool may_free_another = !state_.evals_with(EvalStatus::kBlocked, alloc.slot.job).empty();
  const bool concerns_job =
      active_deployment(alloc.slot.job) != nullptr ||
      (settles ? !is_over || agenda_.awaits_health(alloc.slot.job) : !has_handed_over(alloc));
  if (!is_stopped && (concerns_job || may_free_another))
    mark(alloc.slot.job, outcome == Outcome::kLost ? "node-update" : "queued-allocs");
  const model::Stop* stop = alloc.stop();
  probe<"work finishes while its stop is on the way">(outcome == Outcome::kSucceeded &&
                                                      stop != nullptr);
  probe<"a preempted allocation is lost">(outcome == Outcome::kLost && stop != nullptr &&
                                          stop->cause == model::Cause::kPreemption);
  alloc.phase =
      model::Ended{outcome, stop == nullptr ? std::nullopt : std::optional(*stop), mishap};
  alloc.unknown_since.reset();
  alloc.waits.clear();
  alloc.services.clear();
  const Ref<Alloc> ended = state_.put(std::move(alloc));
  note_member_end(*ended);
  agenda_.room_freed(ended->node);
  restart_trial_after(state_, *ended);
  if (outcome == Outcome::kLost)
    tell(ended->node, ended->id, Word::kAbandon);  // An unfit node still listens.
  release_original(*ended);
  if (ended->previous && outcome != Outcome::kLost) release_disks(state_.allocs_in(ended->slot));
  if (state_.sites().of(ended->node).troubled) to_review_.insert(ended->node);
  for (const Ref<Alloc>& successor : state_.allocs_in(ended->slot)) {
    if (successor->wanted() && successor->node != ended->node)
      tell(successor->node, successor->id, Word::kAssign);
  }
}

}  // namespace drover::cluster
