#include "core/cluster/jobs/why.h"

#include "core/cluster/allocs/why.h"
#include "core/cluster/jobs/scheduler.h"
#include "core/cluster/jobs/status.h"
#include "core/cluster/restores/why.h"
#include "core/cluster/sets/set_plan.h"

namespace drover::cluster {

Explanation explanation_of(const Explainer& explainer, const JobRecord& job) {
  const State& state = explainer.state();
  Explanation why{"job", job.key.id, std::string(name_of(status_of(state, job))), {}};
  if (state.version(job.version)->spec.stop && why.state != "dead") why.state = "stopping";
  if (const Ref<SetRecord> set = state.set(job.set);
      set != nullptr && (state.version(job.version)->spec.stop || job.part.ruling))
    plan_set(state, *set, explainer.now(), [&](Uuid, model::Reason reason) {
      reason.message.insert(0, fmt::format("Job set {}: ", quote(set->key.id)));
      add_reason(std::move(reason), why.reasons);
    });
  add_waits_of_plan(explainer, job, {}, why.reasons);
  for (const Ref<Alloc>& alloc : state.allocs_of(job.serial)) {
    if (why.reasons.size() < Explainer::kMostReasons)
      add_waits_of_alloc(explainer, *alloc, true, why.reasons);
  }
  return why;
}

Plan foresee_briefly(const Explainer& explainer, const JobRecord& job, const Explain& explain) {
  if (explainer.is_spent()) return {};
  Plan plan = foresee(explainer.cluster(), job, explainer.now(), explain);
  explainer.spend(plan.is_cut_short ? Explainer::kMostEffort / 2 : plan.effort + 100);
  return plan;
}

void add_waits_of_plan(const Explainer& explainer, const JobRecord& job,
                       const std::function<bool(const Alloc&)>& is_asked, Reasons& reasons) {
  const State& state = explainer.state();
  if (state.is_held()) {
    add_reason(awaits_confirmation(*state.restoration()), reasons);
    return;
  }
  const auto concerns = [&](Uuid id) { return !is_asked || (id && is_asked(*state.alloc(id))); };
  const Refs<Eval> blocked = state.evals_with(EvalStatus::kBlocked, job.serial);
  bool awaits_room = false;
  const Plan plan = foresee_briefly(explainer, job, [&](Uuid about, model::Reason reason) {
    if (!about && !reason.since && !blocked.empty()) reason.since = blocked[0]->stamps.create_time;
    if (about && (reason.code == Code::kBackOff || reason.code == Code::kFailed))
      add_cause(*state.alloc(about), reason);
    // A group's lack of room comes after the waits that it causes.
    awaits_room =
        awaits_room ||
        (concerns(about) && (reason.code == Code::kBudget || reason.code == Code::kUnhealthy));
    if (concerns(about) || (!about && awaits_room)) add_reason(std::move(reason), reasons);
  });
  const bool acts =
      std::ranges::any_of(plan.losses, concerns, &Alloc::id) ||
      std::ranges::any_of(plan.abandoned_moves, concerns) ||
      std::ranges::any_of(plan.restarts, concerns) ||
      std::ranges::any_of(plan.stops, [&](const auto& stop) { return concerns(stop.first->id); }) ||
      std::ranges::any_of(plan.in_place, concerns, &Alloc::id) ||
      std::ranges::any_of(plan.yields, [&](const auto& yield) { return concerns(yield.first); });
  if (acts || (plan.size() > 0 && !is_asked)) {
    add_reason({Code::kScheduling, "The server is working on it"}, reasons);
  } else if (plan.is_cut_short) {  // A later pass may concern it.
    add_reason(
        {Code::kScheduling, fmt::format("The server is working on job {}", quote(job.key.id))},
        reasons);
  }
}

}  // namespace drover::cluster
