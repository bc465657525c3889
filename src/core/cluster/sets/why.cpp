#include "core/cluster/sets/why.h"

#include "core/cluster/allocs/why.h"
#include "core/cluster/jobs/why.h"
#include "core/cluster/restores/why.h"
#include "core/cluster/sets/passes.h"
#include "core/cluster/sets/set_plan.h"

namespace drover::cluster {

Explanation explanation_of(const Explainer& explainer, const SetRecord& set) {
  const State& state = explainer.state();
  Explanation why{"jobset", set.key.id, std::string(set.state()), {}};
  Reasons& reasons = why.reasons;
  if (state.is_held()) add_reason(awaits_confirmation(*state.restoration()), reasons);
  const Explain tell = [&](Uuid, model::Reason reason) { add_reason(std::move(reason), reasons); };
  if (plan_set(state, set, explainer.now(), tell).acts())
    add_reason({Code::kScheduling, "The server is working on it"}, reasons);
  const auto tell_of = [&](const JobRecord& job) -> Explain {
    return [&, id = job.key.id](Uuid about, model::Reason reason) {
      if (about && (reason.code == Code::kBackOff || reason.code == Code::kFailed))
        add_cause(*state.alloc(about), reason);
      if (!about && reason.code != Code::kGang) reason.message.insert(0, id + ": ");
      add_reason(std::move(reason), reasons);
    };
  };
  Random random(0);
  bool acts = std::ranges::any_of(
      plan_gang_of(explainer.cluster(), set.serial, explainer.now(), random, tell_of),
      [](const auto& each) { return each.second.size() > 0; });
  for (const Ref<JobRecord>& job : state.jobs_in(set.serial)) {
    if (reasons.size() >= Explainer::kMostReasons) break;
    if (!is_in_gang(state, *job))
      acts |= foresee_briefly(explainer, *job, tell_of(*job)).size() > 0;
    for (const Ref<Alloc>& alloc : state.allocs_of(job->serial)) {
      if (reasons.size() < Explainer::kMostReasons)
        add_waits_of_alloc(explainer, *alloc, true, reasons);
    }
  }
  if (acts) add_reason({Code::kScheduling, "The server is working on it"}, reasons);
  return why;
}

}  // namespace drover::cluster
