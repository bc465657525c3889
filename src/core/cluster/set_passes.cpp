// Brings each marked job set's children into line with its plan.

#include <limits>

#include "core/cluster/cluster.h"
#include "core/cluster/jobsets/gang.h"

namespace drover::cluster {

namespace {

// contained: the next pass finds the steps that this one leaves. But those of a restart or a
// verdict, and a gang's starts, belong together.
bool may_pause(const SetRecord& set, const SetPlan& plan) {
  if (!plan.record) return set.is_suspended || set.deleted_at || !set.spec->is_gang;
  return set.is_suspended && !plan.record->verdict &&
         plan.record->restarts.count == set.restarts.count &&
         std::ranges::count(plan.children, Stance::kFailed, &Child::stance) == 0;
}

bool can_wait(const SetRecord& set, const SetPlan::Step& step, const Child& child) {
  return step.starts ? child.job == nullptr || child.stance == Stance::kSuspended
                     : set.is_suspended || set.deleted_at;
}

}  // namespace

void Cluster::mark_unplaced_children(Serial set) {
  for (const Child& child : children_in(state_, *state_.set(set))) {
    if (child.has_unplaced()) mark(child.job->serial, "queued-allocs");
  }
}

std::size_t Cluster::reconcile_set(const SetRecord& set) {
  constexpr std::ptrdiff_t kErasuresPerPass = 2000;
  constexpr std::size_t kPassesPerSetPass = 32;
  const Serial serial = set.serial;
  SetPlan plan = plan_set(state_, set, state_.now());
  agenda_.await(serial, kAboveAll, std::nullopt, plan.look_again);
  agenda_.await_health(serial, plan.awaits_readiness);
  const bool is_divisible = may_pause(set, plan);
  const std::size_t keys = state_.exclusive_keys().size();
  const Ref<SetRecord> next =
      plan.record ? state_.put(*std::move(plan.record)) : state_.set(serial);
  domains_freed_ |= state_.exclusive_keys().size() < keys;
  std::map<const model::ReplicatedJob*, model::Role> roles;
  const Ref<JobRecord> coordinating = coordinators_job(state_, *next);
  const std::string coordinators = coordinating == nullptr ? "" : coordinating->key.id;
  bool stirs_others = false;
  const std::size_t most_changes =
      state_.count_changes() + (kPassesPerSetPass * config_.shortest_pass);
  for (const SetPlan::Step& step : plan.steps) {
    const Child& child = plan.children[step.child];
    if (is_divisible && can_wait(*next, step, child) && state_.count_changes() > most_changes)
      continue;
    if (step.starts) {
      const auto [role, is_new] = roles.try_emplace(child.kind);
      if (is_new) role->second = next->spec->role_of(*child.kind);
      start_child(*next, child, role->second);
      stirs_others |= child.job != nullptr && child.job->key.id == coordinators;
    } else {
      note_child(*next, child, step.stop);
      stirs_others |=
          next->spec->is_gang ? step.stop.has_value() : child.job->key.id == coordinators;
    }
  }
  if (stirs_others) mark_unplaced_children(serial);  // They wait for their gang or coordinator.
  std::ptrdiff_t budget = kErasuresPerPass;
  for (const Ref<JobRecord>& job : plan.erasures) {
    if (budget > 0) collect_job(state_.job(job->serial), budget, true);
  }
  if (!plan.steps.empty() || !plan.erasures.empty()) mark_set(serial);
  if (const Ref<SetRecord> successor = next->deleted_at ? state_.set(next->key) : nullptr)
    mark_set(successor->serial);
  if (plan.erases_set) {
    state_.erase(next);
    agenda_.forget(serial);
  }
  return plan.children.size() +
         ((plan.steps.size() + kErasuresPerPass - std::max<std::ptrdiff_t>(budget, 0) + 1) *
          kEffortPerChange);
}

// A run is a version of the child, so `job status` shows the members of every attempt.
void Cluster::start_child(const SetRecord& set, const Child& child, model::Role role) {
  const bool is_new = child.job == nullptr || child.job->purged;
  role.uid = set.id.text();
  role.attempt = set.restarts.count;
  role.job_attempt = child.part.restarts.count;
  model::Job spec = set.spec->child(*child.kind, std::move(role), child.index);
  JobRecord job =
      is_new ? JobRecord{.serial = state_.reserve_serial(), .key = spec.key(), .set = set.serial}
             : *child.job;
  const bool resumes = child.stance == Stance::kSuspended;
  job.part = resumes ? child.part : Part{.restarts = child.part.restarts};
  job.part.started_at = state_.now();
  if (!resumes) drop_slots(job.serial, [](const Slot&) { return false; });
  put_version(std::move(job), std::move(spec), std::nullopt, "job-register");
}

void Cluster::note_child(const SetRecord& set, const Child& child,
                         std::optional<model::Cause> stop) {
  JobRecord job = *child.job;
  job.part = child.part;
  if (!stop) {
    state_.put(std::move(job));
    return;
  }
  if (!child.spec->stop) job.stop_cause = *stop;
  put_stop(std::move(job), set.urgency, set.deleted_at.has_value());
  // In this very step, or the ends of the first would get in the way of the orders to the last.
  const Ref<JobRecord> stopped = state_.job(child.job->serial);
  PlanInput input = input_for(*stopped, state_.now());
  input.limit = 10'000;
  agenda_.unmark(stopped->serial);
  carry_out(make_plan(input, random_), *stopped, "job-deregister");
}

std::vector<std::pair<Ref<JobRecord>, Plan>> Cluster::plan_gang_of(
    Serial set, Instant now, Random& random, const ExplainFor& explain_for) const {
  std::vector<std::pair<Ref<JobRecord>, Plan>> planned;
  std::vector<PlanInput> inputs;
  for (const Ref<JobRecord>& job : state_.jobs_in(set)) {
    if (!is_in_gang(*job)) continue;
    inputs.push_back(input_for(*job, now));
    if (explain_for) inputs.back().explain = explain_for(*job);
    planned.emplace_back(job, Plan{});
  }
  std::vector<Plan> plans = plan_gang(std::move(inputs), random);
  for (std::size_t i = 0; i < plans.size(); ++i) planned[i].second = std::move(plans[i]);
  return planned;
}

bool Cluster::is_in_gang(const JobRecord& job) const {
  const model::Job* spec = job.set == 0 ? nullptr : &state_.version(job.version)->spec;
  return spec != nullptr && spec->job_set->is_gang && !spec->stop && !job.part.ruling;
}

// One step, and so one commit, has all its placements.
std::size_t Cluster::reconcile_gang(Serial set, std::string_view trigger) {
  auto planned = plan_gang_of(set, state_.now(), random_, {});
  for (const auto& [job, plan] : planned) agenda_.unmark(job->serial);
  std::size_t effort = 0;
  for (auto& [job, plan] : planned) effort += carry_out(std::move(plan), *job, trigger);
  return effort;
}

}  // namespace drover::cluster
