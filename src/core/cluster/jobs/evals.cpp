#include "core/cluster/jobs/evals.h"

#include "core/cluster/deployments/changes.h"

namespace drover::cluster {
namespace {

void cancel_delayed_evals(Cluster& cluster, Serial job) {
  for (const Ref<Eval>& old : cluster.state().evals_with(EvalStatus::kDelayed, job)) {
    Eval eval = *old;
    eval.status = EvalStatus::kCanceled;
    cluster.put(std::move(eval));
  }
}

}  // namespace

Ref<Eval> open_eval(Cluster& cluster, const JobRecord& job, std::string_view trigger,
                    std::optional<Instant> wait_until) {
  const State& state = cluster.state();
  const bool is_deployed =
      trigger == "job-register" || trigger == "job-scaling" || trigger == "deployment-watcher";
  const Ref<Deployment> deployment = is_deployed ? active_deployment(state, job.serial) : nullptr;
  return cluster.put(Eval{.id = Uuid::generate(cluster.random()),
                          .job = job.serial,
                          .job_modify_index = state.version(job.version)->stamps.create_index,
                          .triggered_by = std::string(trigger),
                          .status = wait_until ? EvalStatus::kDelayed : EvalStatus::kPending,
                          .wait_until = wait_until,
                          .deployment = deployment == nullptr ? Uuid{} : deployment->id});
}

Uuid eval_for(Cluster& cluster, const JobRecord& job, const Plan& plan, std::string_view trigger) {
  const State& state = cluster.state();
  for (const Ref<Eval>& old : state.evals_with(EvalStatus::kDelayed, job.serial)) {
    if (old->wait_until > cluster.now()) continue;
    Eval eval = *old;
    eval.status = EvalStatus::kPending;
    cluster.put(std::move(eval));
  }
  Refs<Eval> open = state.evals_with(EvalStatus::kPending, job.serial);
  if (open.empty()) open = state.evals_with(EvalStatus::kBlocked, job.serial);
  if (!open.empty()) return open.back()->id;
  return plan.actions() > 0 || !plan.failures.empty() ? open_eval(cluster, job, trigger)->id
                                                      : Uuid{};
}

void close_evals(Cluster& cluster, const JobRecord& job, const Plan& plan) {
  const State& state = cluster.state();
  if (!plan.look_again)
    cancel_delayed_evals(cluster, job.serial);  // Their slots have gone, or been filled.
  const Refs<Eval> pending = state.evals_with(EvalStatus::kPending, job.serial);
  for (const Ref<Eval>& old : state.evals_with(EvalStatus::kBlocked, job.serial)) {
    if (pending.empty() && old->failures == plan.failures) continue;
    Eval eval = *old;
    eval.failures = pending.empty() ? plan.failures : std::vector<PlacementFailure>{};
    if (eval.failures.empty())
      eval.status = pending.empty() ? EvalStatus::kComplete : EvalStatus::kCanceled;
    cluster.put(std::move(eval));
  }
  if (pending.empty()) return;
  const Uuid blocked = plan.failures.empty() ? Uuid{} : Uuid::generate(cluster.random());
  for (const Ref<Eval>& old : pending) {
    Eval eval = *old;
    eval.status = EvalStatus::kComplete;
    eval.failures = plan.failures;
    eval.blocked = blocked;
    cluster.put(std::move(eval));
  }
  if (!blocked) return;
  cluster.put(Eval{.id = blocked,
                   .job = job.serial,
                   .job_modify_index = pending.back()->job_modify_index,
                   .triggered_by = "queued-allocs",
                   .status = EvalStatus::kBlocked,
                   .previous = pending.back()->id,
                   .failures = plan.failures});
}

}  // namespace drover::cluster
