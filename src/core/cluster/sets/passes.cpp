#include "core/cluster/sets/passes.h"

#include "core/cluster/collection/collector.h"
#include "core/cluster/jobs/scheduler.h"
#include "core/cluster/jobs/versions.h"
#include "core/cluster/sets/gang.h"
#include "core/cluster/sets/set_plan.h"
#include "core/cluster/sets/wakeups.h"

namespace drover::cluster {
namespace {

// contained: the next pass finds the steps that this one leaves. But those of a restart or a
// verdict, and a gang's starts, belong together.
bool may_pause(const SetRecord& set, const SetPlan& plan) {
  if (!plan.record) return set.is_suspended || set.deleted_at || !set.spec->is_gang;
  return set.is_suspended && !plan.record->verdict &&
         plan.record->restarts.count == set.restarts.count &&
         std::ranges::count(plan.children, ChildState::kFailed, &Child::stance) == 0;
}

bool can_wait(const SetRecord& set, const SetPlan::Step& step, const Child& child) {
  return step.starts ? child.job == nullptr || child.stance == ChildState::kSuspended
                     : set.is_suspended || set.deleted_at;
}

// A run is a version of the child, so `job status` shows the members of every attempt.
void start_child(Cluster& cluster, const SetRecord& set, const Child& child, model::Role role) {
  const bool is_new = child.job == nullptr || child.job->purged;
  role.uid = set.id.text();
  role.attempt = set.restarts.count;
  role.job_attempt = child.part.restarts.count;
  model::Job spec = set.spec->child(*child.kind, std::move(role), child.index);
  JobRecord job =
      is_new ? JobRecord{.serial = cluster.reserve_serial(), .key = spec.key(), .set = set.serial}
             : *child.job;
  const bool resumes = child.stance == ChildState::kSuspended;
  job.part = resumes ? child.part : Part{.restarts = child.part.restarts};
  job.part.started_at = cluster.now();
  if (!resumes) drop_slots(cluster, job.serial, [](const Slot&) { return false; });
  put_version(cluster, std::move(job), std::move(spec), std::nullopt, "job-register");
}

void note_child(Cluster& cluster, const SetRecord& set, const Child& child,
                std::optional<model::Cause> stop) {
  JobRecord job = *child.job;
  job.part = child.part;
  if (!stop) {
    cluster.put(std::move(job));
    return;
  }
  if (!child.spec->stop) job.stop_cause = *stop;
  put_stop(cluster, std::move(job), set.urgency, set.deleted_at.has_value());
  // The stop is planned in this step. Otherwise the first members' ends would delay the stop orders
  // for the last.
  const Ref<JobRecord> stopped = cluster.state().job(child.job->serial);
  PlanInput input = input_for(cluster, *stopped, cluster.now());
  input.limit = 10'000;
  cluster.agenda().unmark(stopped->serial);
  carry_out(cluster, make_plan(input, cluster.random()), *stopped, "job-deregister");
}

}  // namespace

std::size_t run_set_pass(Cluster& cluster, const SetRecord& set) {
  const State& state = cluster.state();
  constexpr std::ptrdiff_t kErasuresPerPass = 2000;
  constexpr std::size_t kPassesPerSetPass = 32;
  const Serial serial = set.serial;
  SetPlan plan = plan_set(state, set, cluster.now());
  cluster.agenda().await(serial, Agenda::kAboveAll, std::nullopt, plan.look_again);
  cluster.agenda().await_health(serial, plan.awaits_readiness);
  const bool is_divisible = may_pause(set, plan);

  const Ref<SetRecord> next =
      plan.record ? cluster.put(*std::move(plan.record)) : state.set(serial);

  std::map<const model::ReplicatedJob*, model::Role> roles;
  const Ref<JobRecord> coordinating = coordinators_job(state, *next);
  const std::string coordinators = coordinating == nullptr ? "" : coordinating->key.id;
  bool stirs_others = false;
  const std::size_t most_changes =
      state.count_changes() + (kPassesPerSetPass * cluster.config().shortest_pass);
  for (const SetPlan::Step& step : plan.steps) {
    const Child& child = plan.children[step.child];
    if (is_divisible && can_wait(*next, step, child) && state.count_changes() > most_changes)
      continue;
    if (step.starts) {
      const auto [role, is_new] = roles.try_emplace(child.kind);
      if (is_new) role->second = next->spec->role_of(*child.kind);
      start_child(cluster, *next, child, role->second);
      stirs_others |= child.job != nullptr && child.job->key.id == coordinators;
    } else {
      note_child(cluster, *next, child, step.stop);
      stirs_others |=
          next->spec->is_gang ? step.stop.has_value() : child.job->key.id == coordinators;
    }
  }
  if (stirs_others)
    wake_unplaced_children(cluster, serial);  // They wait for their gang or coordinator.
  std::ptrdiff_t budget = kErasuresPerPass;
  for (const Ref<JobRecord>& job : plan.erasures) {
    if (budget > 0) collect_job(cluster, state.job(job->serial), budget, true);
  }
  if (!plan.steps.empty() || !plan.erasures.empty()) wake_set(cluster, serial);
  if (const Ref<SetRecord> successor = next->deleted_at ? state.set(next->key) : nullptr)
    wake_set(cluster, successor->serial);
  if (plan.erases_set) {
    cluster.erase(next);
    cluster.agenda().forget(serial);
  }
  return plan.children.size() +
         ((plan.steps.size() + kErasuresPerPass - std::max<std::ptrdiff_t>(budget, 0) + 1) *
          kEffortPerChange);
}

bool is_in_gang(const State& state, const JobRecord& job) {
  const model::Job* spec = job.set == 0 ? nullptr : &state.version(job.version)->spec;
  return spec != nullptr && spec->job_set->is_gang && !spec->stop && !job.part.ruling;
}

std::vector<std::pair<Ref<JobRecord>, Plan>> plan_gang_of(const Cluster& cluster, Serial set,
                                                          Instant now, Random& random,
                                                          const ExplainFor& explain_for) {
  const State& state = cluster.state();
  std::vector<std::pair<Ref<JobRecord>, Plan>> planned;
  std::vector<PlanInput> inputs;
  for (const Ref<JobRecord>& job : state.jobs_in(set)) {
    if (!is_in_gang(state, *job)) continue;
    inputs.push_back(input_for(cluster, *job, now));
    if (explain_for) inputs.back().explain = explain_for(*job);
    planned.emplace_back(job, Plan{});
  }
  std::vector<Plan> plans = plan_gang(std::move(inputs), random);
  for (std::size_t i = 0; i < plans.size(); ++i) planned[i].second = std::move(plans[i]);
  return planned;
}

std::size_t run_gang_pass(Cluster& cluster, Serial set, std::string_view trigger) {
  auto planned = plan_gang_of(cluster, set, cluster.now(), cluster.random(), {});
  for (const auto& [job, plan] : planned) cluster.agenda().unmark(job->serial);
  std::size_t effort = 0;
  for (auto& [job, plan] : planned) effort += carry_out(cluster, std::move(plan), *job, trigger);
  return effort;
}

}  // namespace drover::cluster
