// Keeps evaluations, which record the passes over a job for people and for Nomad's command line.

#include "core/cluster/cluster.h"

namespace drover::cluster {

Ref<Eval> Cluster::open_eval(const JobRecord& job, std::string_view trigger,
                             std::optional<Instant> wait_until) {
  const bool is_deployed =
      trigger == "job-register" || trigger == "job-scaling" || trigger == "deployment-watcher";
  const Ref<Deployment> deployment = is_deployed ? active_deployment(job.serial) : nullptr;
  return state_.put(Eval{.id = Uuid::generate(random_),
                         .job = job.serial,
                         .job_modify_index = state_.version(job.version)->stamps.create_index,
                         .triggered_by = std::string(trigger),
                         .status = wait_until ? EvalStatus::kDelayed : EvalStatus::kPending,
                         .wait_until = wait_until,
                         .deployment = deployment == nullptr ? Uuid{} : deployment->id});
}

void Cluster::cancel_delayed_evals(Serial job) {
  for (const Ref<Eval>& old : state_.evals_with(EvalStatus::kDelayed, job)) {
    Eval eval = *old;
    eval.status = EvalStatus::kCanceled;
    state_.put(std::move(eval));
  }
}

// The evaluation that this pass counts under. None if it has nothing to say.
Uuid Cluster::eval_for(const JobRecord& job, const Plan& plan, std::string_view trigger) {
  for (const Ref<Eval>& old : state_.evals_with(EvalStatus::kDelayed, job.serial)) {
    if (old->wait_until > state_.now()) continue;
    Eval eval = *old;
    eval.status = EvalStatus::kPending;
    state_.put(std::move(eval));
  }
  Refs<Eval> open = state_.evals_with(EvalStatus::kPending, job.serial);
  if (open.empty()) open = state_.evals_with(EvalStatus::kBlocked, job.serial);
  if (!open.empty()) return open.back()->id;
  return plan.actions() > 0 || !plan.failures.empty() ? open_eval(job, trigger)->id : Uuid{};
}

// A job with work that does not fit has exactly one blocked evaluation, which says why.
void Cluster::close_evals(const JobRecord& job, const Plan& plan) {
  if (!plan.look_again) cancel_delayed_evals(job.serial);  // Their slots have gone, or been filled.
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

}  // namespace drover::cluster
