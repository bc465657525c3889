// Brings each marked job into line with its specification, and records the pass.

#include <algorithm>
#include <utility>

#include "base/check.h"
#include "cluster/cluster.h"
#include "model/constraint.h"

namespace drover::cluster {
namespace {

constexpr std::size_t kJobsPerStep = 256;
constexpr std::size_t kChangesPerPass = 1000;

bool waits_for_room(const Eval& eval) {
  return std::ranges::any_of(eval.failures, [](const PlacementFailure& failure) {
    return !failure.exhausted.empty() || failure.filtered.contains(model::kDistinctHosts);
  });
}

}  // namespace

Cluster::Cluster(State state, std::uint64_t seed) : state_(std::move(state)), random_(seed) {
  state_.scan_jobs({}, [&](const Ref<JobRecord>& job) {
    mark(job->serial);
    return true;
  });
}

void Cluster::mark(Serial job) {
  dirty_.emplace(-state_.version(state_.job(job)->version)->spec.priority, job);
}

void Cluster::mark_blocked(bool only_for_room) {
  for (const Ref<Eval>& eval : state_.evals_with(EvalStatus::kBlocked)) {
    if (!only_for_room || waits_for_room(*eval)) mark(eval->job);
  }
}

void Cluster::reconcile(Instant now) {
  state_.begin_step(now);
  if (std::exchange(room_freed_, false)) mark_blocked(true);
  std::vector<Serial> unfinished;
  // Room that a pass frees goes to the highest priority that waits, so that ends the step.
  for (std::size_t done = 0; done < kJobsPerStep && !dirty_.empty() && !room_freed_; ++done) {
    const Ref<JobRecord> job = state_.job(dirty_.extract(dirty_.begin()).value().second);
    if (job != nullptr && !reconcile_job(*job)) unfinished.push_back(job->serial);
  }
  for (const Serial job : unfinished) mark(job);
}

bool Cluster::reconcile_job(const JobRecord& job) {
  const Ref<JobVersion> version = state_.version(job.version);
  const Plan plan = make_plan({state_, connected_, version->spec, job.serial, job.version,
                               [](const Slot&) { return true; }, kChangesPerPass},
                              random_);
  Refs<Eval> open = state_.evals_with(EvalStatus::kPending, job.serial);
  if (open.empty()) open = state_.evals_with(EvalStatus::kBlocked, job.serial);
  Uuid eval = open.empty() ? Uuid{} : open.back()->id;
  if (!eval && (plan.size() > 0 || !plan.failures.empty()))
    eval = open_eval(job, "queued-allocs").eval;
  apply(plan, job, eval);
  if (plan.size() >= kChangesPerPass) return false;
  close_evals(job, plan);
  return true;
}

void Cluster::apply(const Plan& plan, const JobRecord& job, Uuid eval) {
  if (job.urgency != model::Urgency::kGraceful) {
    for (const Ref<Alloc>& alloc : state_.allocs_of(job.serial)) {
      if (!alloc->ended() && !alloc->wanted())
        order_stop(*alloc, model::Cause::kJobStop, job.urgency);
    }
  }
  for (const auto& [alloc, cause] : plan.stops) order_stop(*alloc, cause, job.urgency);
  for (const Ref<Alloc>& old : plan.in_place) {
    Alloc alloc = *old;
    alloc.version = job.version;
    alloc.eval = eval;
    put_and_order(std::move(alloc));
  }
  for (const Plan::Placement& placement : plan.placements) {
    put_and_order({.id = Uuid::generate(random_),
                   .job = job.serial,
                   .version = job.version,
                   .group = placement.group->name,
                   .index = placement.index,
                   .node = placement.pick.node,
                   .eval = eval,
                   .previous = placement.previous,
                   .demand = model::demand_of(*placement.group),
                   .ports = placement.pick.ports});
  }
}

// A job with work that does not fit has exactly one blocked evaluation, which says why.
void Cluster::close_evals(const JobRecord& job, const Plan& plan) {
  const Refs<Eval> pending = state_.evals_with(EvalStatus::kPending, job.serial);
  for (const Ref<Eval>& old : state_.evals_with(EvalStatus::kBlocked, job.serial)) {
    if (pending.empty() && old->failures == plan.failures) continue;
    Eval eval = *old;
    eval.failures = pending.empty() ? plan.failures : std::vector<PlacementFailure>{};
    if (eval.failures.empty())
      eval.status = pending.empty() ? EvalStatus::kComplete : EvalStatus::kCanceled;
    state_.put(std::move(eval));
  }
  if (pending.empty()) return;
  const Uuid blocked = plan.failures.empty() ? Uuid{} : Uuid::generate(random_);
  for (const Ref<Eval>& old : pending) {
    Eval eval = *old;
    eval.status = EvalStatus::kComplete;
    eval.failures = plan.failures;
    eval.blocked = blocked;
    state_.put(std::move(eval));
  }
  if (!blocked) return;
  state_.put(Eval{.id = blocked,
                  .job = job.serial,
                  .job_modify_index = pending.back()->job_modify_index,
                  .triggered_by = "queued-allocs",
                  .status = EvalStatus::kBlocked,
                  .previous = pending.back()->id,
                  .failures = plan.failures});
}

// one-stop: every stop that a server orders comes through here. A repeat keeps the first cause,
// and can only bring the end closer.
void Cluster::order_stop(const Alloc& alloc, model::Cause cause, model::Urgency urgency) {
  CHECK(!alloc.ended());
  const model::Stop* earlier = alloc.stop();
  if (earlier != nullptr && urgency <= earlier->urgency) return;
  const model::Group* group = state_.version(alloc.version)->spec.find_group(alloc.group);
  const Duration node_max = state_.node(alloc.node)->node.max_kill_timeout;
  const Instant now = state_.now();
  model::Stop stop{cause, urgency, now, now + model::longest_stop(*group, node_max, urgency)};
  if (earlier != nullptr) {
    stop = {earlier->cause, urgency, earlier->since, std::min(earlier->deadline, stop.deadline)};
  }
  Alloc stopping = alloc;
  stopping.phase = model::Stopping{stop, alloc.client_status() == model::ClientStatus::kRunning};
  put_and_order(std::move(stopping));
  room_freed_ = true;
}

}  // namespace drover::cluster
