#include "core/cluster/sets/set_plan.h"

#include <algorithm>

#include "base/ordering.h"
#include "base/probe.h"
#include "core/cluster/allocs/outbox.h"
#include "core/cluster/jobs/status.h"
#include "core/cluster/sets/policy.h"
#include "core/cluster/sets/rulings.h"

namespace drover::cluster {
namespace {

using model::Cause;

// A set whose TTL is 0 is remembered this long, for clients that wait for its verdict.
constexpr Duration kRememberedFor = 1min;

class SetPlanner {
 public:
  SetPlanner(const State& state, const SetRecord& set, Instant now, const Explain& explain)
      : state_(state), spec_(*set.spec), now_(now), explain_(explain), set_(set) {}

  SetPlan run() {
    plan_.children = children_in(state_, set_);
    if (set_.goes_on()) judge_children();
    if (set_.goes_on()) apply_failure_policy();
    if (set_.goes_on() && has_succeeded(spec_, plan_.children))
      conclude({true, "AllJobsCompleted", "jobset completed successfully", now_});
    if (set_.verdict && !set_.deleted_at) await_expiry();
    stop_children();
    if (set_.goes_on()) go_on();
    if (set_.deleted_at) clear_away();
    for (auto& [child, step] : steps_) plan_.steps.push_back(step);
    if (has_changed_) plan_.record = std::move(set_);
    return std::move(plan_);
  }

 private:
  SetPlan::Step& step_for(const Child& child) {
    const auto position = static_cast<std::size_t>(&child - plan_.children.data());
    return steps_.try_emplace(position, SetPlan::Step{position}).first->second;
  }

  bool is_due(Instant moment) {
    if (moment > now_) pull_forward(plan_.look_again, moment);
    return moment <= now_;
  }

  void tell(Code code, std::string message, std::string_view command,
            std::optional<Instant> since = {}, std::optional<Instant> until = {}) const {
    if (!explain_) return;
    explain_({}, {code, std::move(message), since, until,
                  model::remedy(command, {set_.key.id}, set_.key.namespace_)});
  }

  void put_condition(const char* type, bool holds, std::string reason, std::string message) {
    has_changed_ |= set_.put_condition({type, holds, std::move(reason), std::move(message), now_});
  }

  void judge_children() {
    for (Child& child : plan_.children) {
      if (child.stance != ChildState::kActive) continue;
      child.part.ruling = judge_child(state_, child, now_);
      if (!child.part.ruling) {
        pull_forward(plan_.look_again, deadline_of(child));
        continue;
      }
      child.stance =
          child.part.ruling->has_succeeded ? ChildState::kSucceeded : ChildState::kFailed;
      step_for(child);
    }
  }

  void conclude(Ruling verdict) {
    put_condition("RestartingJobSet", false,
                  verdict.has_succeeded ? "JobSetCompleted" : "JobSetFailed", "it has its verdict");
    put_condition(verdict.has_succeeded ? "Completed" : "Failed", true, verdict.reason,
                  verdict.message);
    set_.verdict = std::move(verdict);
  }

  // Describes the member whose end failed the Job, since the Job's own reason does not name it.
  [[nodiscard]] std::string cause_of(const Child& child) const {
    const Alloc* last = nullptr;
    for (const Ref<Alloc>& alloc : state_.allocs_of(child.job->serial)) {
      const bool went_wrong =
          alloc->ended() ? !alloc->ended_as(model::Outcome::kSucceeded) : alloc->crashes() > 0;
      if (went_wrong && alloc->version >= child.job->run_since &&
          (last == nullptr || alloc->stamps.modify_index > last->stamps.modify_index))
        last = alloc.get();
    }
    const Ruling& ruling = *child.part.ruling;
    return fmt::format("{} failed ({}): {}", child.spec->id, ruling.reason, ruling.message) +
           (last == nullptr ? ""
                            : fmt::format(". Member {} ({}) {}", last->slot.index,
                                          last->id.short_text(), describe_end(*last)));
  }

  [[nodiscard]] int restarts_used() const {
    int used = set_.restarts.charged;
    for (const Child& child : plan_.children) used += child.part.restarts.charged;
    return used;
  }

  // One restart of the set covers all current failures.
  void apply_failure_policy() {
    using enum model::FailureAction;
    int used = restarts_used();
    for (const Blame& blame : assign_blame(spec_, plan_.children)) {
      if (!set_.goes_on() || blame.child->stance != ChildState::kFailed) break;
      const std::string cause = cause_of(*blame.child);
      const std::string& action = model::failure_action_names()[static_cast<int>(blame.action)];
      const bool is_by_policy =
          spec_.failure_policy && blame.child->part.ruling->reason != kStoppedByUser;
      set_.note({now_, is_by_policy ? action + "FailurePolicyAction" : "JobFailed", cause});
      has_changed_ = true;
      const bool counts = blame.action == kRestartJobSet || blame.action == kRestartJob;
      used += counts ? 1 : 0;
      if (blame.action == kFailJobSet && blame.rule.empty()) {
        fail(blame, "FailedJobs", "one or more job failures");
      } else if (blame.action == kFailJobSet) {
        fail(blame, "FailJobSetFailurePolicyAction", "a FailJobSet failure policy action");
      } else if (counts && used > spec_.failure_policy->max_restarts) {
        fail(blame, "ReachedMaxRestarts", "reaching max number of restarts");
      } else if (blame.action < kRestartJob) {
        restart_set(blame, counts, cause);
      } else {
        restart_child(*blame.child, counts);
      }
    }
  }

  void fail(const Blame& blame, const char* reason, std::string_view why) {
    conclude(
        {false, reason,
         fmt::format("jobset failed due to {} (first failed job: {})", why, blame.child->spec->id),
         now_});
  }

  void restart_set(const Blame& blame, bool counts, const std::string& cause) {
    probe<"a job set restarts">();
    keep_latest(set_.attempts, kAttemptsKept,
                {set_.restarts.count, set_.attempt_began, now_, cause});
    charge_restart(set_.restarts, counts, set_.attempt_began, now_);
    set_.attempt_began = set_.restarts.not_before;
    put_condition("RestartingJobSet", true,
                  blame.rule.empty() ? "DefaultFailurePolicy" : "FailurePolicy_" + blame.rule,
                  "it starts again once all its members have ended");
    put_condition("StartupPolicyCompleted", false, "InOrderStartupPolicyInProgress",
                  "its jobs start in order again");
    for (Child& child : plan_.children) {
      if (child.job != nullptr) child.stance = ChildState::kStale;
    }
  }

  void restart_child(Child& child, bool counts) {
    probe<"a set's job restarts by itself">();
    charge_restart(child.part.restarts, counts, child.part.started_at, now_);
    child.stance = ChildState::kRestarting;
    step_for(child);
  }

  void await_expiry() {
    const std::optional<Instant> end = set_.expires_at();
    if (!end) return;
    if (is_due(*end)) {
      set_.deleted_at = now_;
      has_changed_ = true;
      return;
    }
    tell(Code::kTtl,
         fmt::format("It is kept with its logs for {} after its verdict",
                     format_duration(*spec_.ttl)),
         "jobset delete", set_.verdict->at, end);
  }

  // Empty if the child may run, or has nothing left to run.
  [[nodiscard]] std::optional<Cause> cause_to_stop(const Child& child) const {
    if (set_.deleted_at && (!child.job->purged || child.job->urgency < set_.urgency))
      return set_.verdict ? Cause::kVerdict : Cause::kJobStop;
    if (child.spec->stop) return std::nullopt;
    if (child.stance == ChildState::kStale || child.stance == ChildState::kRestarting)
      return Cause::kSetRestart;
    if (child.stance == ChildState::kActive) {
      // no-leftovers: a verdict frees what is held at once. A TTL delays only the deletion.
      if (set_.verdict) return Cause::kVerdict;
      return set_.is_suspended ? std::optional(Cause::kSuspension) : std::nullopt;
    }
    const bool is_idle =
        child.tally.unended() == 0 && child.tally.slots_succeeded >= model::members_of(*child.spec);
    return is_idle ? std::nullopt : std::optional(Cause::kVerdict);
  }

  void stop_children() {
    for (Child& child : plan_.children) {
      const std::optional<Cause> cause = child.job == nullptr ? std::nullopt : cause_to_stop(child);
      if (!cause) continue;
      probe<"a verdict stops members that still run">(set_.verdict && child.tally.wanted > 0);
      step_for(child).stop = cause;
      if (child.stance == ChildState::kActive) child.stance = ChildState::kStopped;
    }
  }

  void go_on() {
    const bool is_suspended = set_.is_suspended;
    put_condition("Suspended", is_suspended, is_suspended ? "SuspendedJobs" : "ResumeJobs",
                  is_suspended ? "jobset is suspended" : "jobset is resumed");
    if (is_suspended) {
      put_condition("RestartingJobSet", false, "JobSetSuspended", "it is suspended");
      tell(Code::kSuspended, "It is suspended", "jobset resume");
      return;
    }
    census_ = census_of(set_, plan_.children);
    note_readiness();
    if (!is_clear()) return;
    for (const model::ReplicatedJob& kind : spec_.replicated_jobs) start_children_of(kind);
  }

  void note_readiness() {
    const bool are_ready = std::ranges::all_of(plan_.children, [](const Child& child) {
      return child.is_ready() || child.stance == ChildState::kSucceeded;
    });
    if (are_ready) put_condition("RestartingJobSet", false, "JobsReady", "all its jobs are ready");
    if (spec_.starts_in_order && !set_.has_condition("StartupPolicyCompleted")) {
      const char* reason =
          are_ready ? "InOrderStartupPolicyCompleted" : "InOrderStartupPolicyInProgress";
      const char* message = are_ready ? "all its jobs have started" : "its jobs start in order";
      put_condition("StartupPolicyInProgress", !are_ready, reason, message);
      put_condition("StartupPolicyCompleted", are_ready, reason, message);
    }
    plan_.awaits_readiness =
        set_.has_condition("RestartingJobSet") || set_.has_condition("StartupPolicyInProgress");
  }

  // exit-releases: nothing starts while a member of an earlier run is neither ended nor lost.
  bool is_clear() {
    int leaving = 0;
    const model::Job* example = nullptr;
    const auto count = [&](const Child& child) {
      leaving += child.tally.unended();
      if (child.tally.unended() > 0) example = child.spec;
    };
    for (const Child& child : plan_.children) {
      if (child.stance == ChildState::kStale || child.stance == ChildState::kSuspended)
        count(child);
    }
    for (const Ref<SetRecord>& earlier : state_.sets_named(set_.key)) {
      if (earlier->deleted_at) std::ranges::for_each(children_in(state_, *earlier), count);
    }
    probe<"an attempt waits for the last one's exits">(leaving > 0);
    if (example != nullptr && explain_)
      explain_({}, {Code::kStopping,
                    fmt::format("Attempt {} waits for the exit of {} of an earlier run",
                                set_.restarts.count, count_of(leaving, "member")),
                    {},
                    {},
                    model::remedy("job stop -now", {example->id}, example->namespace_)});
    return has_rested(set_.restarts, "It") && leaving == 0;
  }

  bool has_rested(const Restarts& restarts, std::string_view subject) {
    if (is_due(restarts.not_before)) return true;
    tell(Code::kBackOff,
         fmt::format("{} waits {} before restart number {}", subject,
                     format_duration(restarts.delay), restarts.count),
         "jobset suspend", restarts.not_before - restarts.delay, restarts.not_before);
    return false;
  }

  bool has_its_dependencies(const model::ReplicatedJob& kind) {
    return std::ranges::all_of(spec_.dependencies_of(kind), [&](const model::Dependency& needed) {
      const Census& census = census_.at(needed.name);
      const int met = needed.must_complete ? census.finished : census.ready + census.succeeded;
      const int replicas = spec_.find(needed.name)->replicas;
      if (met == replicas) return true;
      plan_.awaits_readiness |= !needed.must_complete;
      tell(Code::kDependency,
           fmt::format("{} waits for {} to be {}: {} of its {} so far", quote(kind.name),
                       quote(needed.name), needed.must_complete ? "complete" : "ready", met,
                       count_of(replicas, "job")),
           "jobset suspend");
      return false;
    });
  }

  void start_children_of(const model::ReplicatedJob& kind) {
    std::optional<bool> may_start;
    for (const Child& child : plan_.children) {
      if (child.kind != &kind || !child.awaits_start()) continue;
      if (!may_start) may_start = has_its_dependencies(kind);
      if (!*may_start) return;
      const bool is_own = child.stance == ChildState::kRestarting;
      if (is_own && child.tally.unended() > 0)
        tell(Code::kStopping,
             fmt::format("Job {} starts again once its members have exited", quote(child.spec->id)),
             "jobset suspend");
      if (!is_own || (has_rested(child.part.restarts, "Job " + quote(child.spec->id)) &&
                      child.tally.unended() == 0))
        step_for(child).starts = true;
    }
  }

  void clear_away() {
    const Refs<JobRecord> jobs = state_.jobs_in(set_.serial);
    for (const Ref<JobRecord>& job : jobs) {
      if (!has_unended(state_, *job)) plan_.erasures.push_back(job);
    }
    plan_.erases_set = is_due(*set_.deleted_at + kRememberedFor) && jobs.empty();
  }

  const State& state_;
  const model::JobSet& spec_;
  Instant now_;
  const Explain& explain_;
  SetRecord set_;
  bool has_changed_ = false;
  std::map<std::string, Census> census_;
  std::map<std::size_t, SetPlan::Step> steps_;
  SetPlan plan_;
};

}  // namespace

SetPlan plan_set(const State& state, const SetRecord& set, Instant now, const Explain& explain) {
  return SetPlanner(state, set, now, explain).run();
}

}  // namespace drover::cluster
