// What nodes report, and what an allocation's end means for its slot.

#include <algorithm>

#include "base/probe.h"
#include "cluster/cluster.h"
#include "cluster/handover.h"
#include "cluster/jobs/retries.h"

namespace drover::cluster {

using model::Outcome;

void Cluster::node_reported(Uuid node, const std::vector<model::Report>& reports, Instant now) {
  state_.begin_step(now);
  for (const model::Report& report : reports) apply_report(node, report);
}

void Cluster::apply_report(Uuid node, const model::Report& report) {
  const Ref<Alloc> known = state_.alloc(report.id);
  if (known == nullptr) tell(node, report.id, Word::kForget);
  if (known == nullptr || known->node != node) return;
  if (report.outcome && awaited_heir(state_, *known) == nullptr)
    tell(node, report.id, Word::kRecorded);
  if (!report.outcome && known->ended()) tell(node, report.id, Word::kAbandon);
  const bool ends = report.outcome && !known->ended();
  if (!ends && ((known->tasks == report.tasks && known->waits == report.waits) ||
                (known->ended() && !report.outcome)))
    return;
  Alloc alloc = *known;
  alloc.tasks = report.tasks;
  alloc.waits = report.waits;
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
  if (alloc.has_started() && !known->has_started()) release_donor(alloc);
  note_health(alloc, known->tasks);
  state_.put(std::move(alloc));
}

// Its predecessor's node may now collect that one's files.
void Cluster::release_donor(const Alloc& heir) {
  const Ref<Alloc> donor = heir.previous ? state_.alloc(heir.previous) : nullptr;
  if (donor != nullptr && donor->ended() && !donor->ended_as(Outcome::kLost) &&
      state_.version(heir.version)->spec.find_group(heir.slot.group)->ephemeral_disk.migrate)
    tell(donor->node, donor->id, Word::kRecorded);
}

void Cluster::note_health(Alloc& alloc, const std::vector<model::TaskStatus>& before) {
  const model::Group& group = *state_.version(alloc.version)->spec.find_group(alloc.slot.group);
  const bool is_up =
      alloc.has_started() && std::ranges::all_of(alloc.tasks, [&](const model::TaskStatus& task) {
        const model::Task* spec = group.find_task(task.name);
        if (task.state == model::TaskState::kRunning || spec == nullptr) return true;
        return spec->hook() == model::Hook::kPoststop ||
               (task.state == model::TaskState::kDead && !task.failed && spec->lifecycle &&
                !spec->is_sidecar());
      });
  const bool has_restarted = !std::ranges::equal(
      alloc.tasks, before, {}, &model::TaskStatus::restarts, &model::TaskStatus::restarts);
  if (is_up == alloc.running_since.has_value() && !has_restarted) return;
  alloc.running_since = is_up ? std::optional(state_.now()) : std::nullopt;
  if (agenda_.awaits_health(alloc.slot.job)) mark(alloc.slot.job, "node-update");
}

// Whether the allocation's own end says how its slot stands.
bool Cluster::speaks_for_slot(const Alloc& alloc) const {
  const Ref<JobRecord> job = state_.job(alloc.slot.job);
  const model::Job& current = state_.version(job->version)->spec;
  if (alloc.version != job->version &&
      !same_work(state_.version(alloc.version)->spec, current, alloc.slot.group))
    return false;
  if (alloc.slot.index >= current.find_group(alloc.slot.group)->count) return false;
  if (alloc.wanted() && alloc.yields != model::Yield::kNone) return false;
  return alloc.wanted() || (current.is_batch() && alloc.version >= job->run_since &&
                            std::ranges::none_of(state_.allocs_in(alloc.slot), &Alloc::wanted));
}

Standing Cluster::settle_slot(Alloc& alloc, Outcome outcome, bool may_retry) {
  const Ref<JobRecord> job = state_.job(alloc.slot.job);
  const model::Job& spec = state_.version(job->version)->spec;
  const auto& policy = spec.find_group(alloc.slot.group)->reschedule_policy;
  const Ref<Slot> known = state_.slot(alloc.slot);
  if (known != nullptr && known->standing == Standing::kSucceeded) return known->standing;
  Slot slot = known == nullptr ? Slot{.key = alloc.slot} : *known;
  slot.standing = outcome == Outcome::kSucceeded ? Standing::kSucceeded : Standing::kFailed;
  if (may_retry && policy && !spec.stop && add_retry(slot.retries, *policy, alloc, state_.now())) {
    slot.standing = Standing::kRetrying;
    alloc.followup_eval = open_eval(*job, "alloc-failure", slot.retries.back().at)->id;
  }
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
  const bool is_over =
      settles &&
      settle_slot(alloc, outcome, failed && mishap == model::Mishap::kNone) != Standing::kRetrying;
  // It was a successor that failed, and this one has done nothing wrong.
  if (const Ref<Slot> slot = state_.slot(alloc.slot);
      !settles && alloc.yields == model::Yield::kNone && slot != nullptr &&
      slot->standing == Standing::kFailed && !alloc.next)
    state_.erase(slot);
  const bool is_stopped = state_.version(state_.job(alloc.slot.job)->version)->spec.stop;
  // Its place may be what another of the job's allocations had to keep away from.
  const bool may_free_another = !state_.evals_with(EvalStatus::kBlocked, alloc.slot.job).empty();
  const bool concerns_job =
      settles ? !is_over || agenda_.awaits_health(alloc.slot.job) : !has_handed_over(alloc);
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
  const Ref<Alloc> ended = state_.put(std::move(alloc));
  agenda_.room_freed(ended->node);
  if (outcome == Outcome::kLost)
    tell(ended->node, ended->id, Word::kAbandon);  // An unfit node still listens.
  release_original(*ended);
  release_donor(*ended);
  if (state_.sites().of(ended->node).troubled) to_review_.insert(ended->node);
  for (const Ref<Alloc>& successor : state_.allocs_in(ended->slot)) {
    if (successor->wanted() && successor->node != ended->node)
      tell(successor->node, successor->id, Word::kAssign);
  }
}

}  // namespace drover::cluster
