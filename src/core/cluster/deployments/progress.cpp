#include "core/cluster/deployments/progress.h"

#include <algorithm>

#include "base/check.h"
#include "base/probe.h"
#include "core/cluster/allocs/retries.h"
#include "core/cluster/disruption/health.h"

namespace drover::cluster {
namespace {

using enum DeploymentStatus;

bool is_ready(const Alloc& alloc, const model::Group& group) {
  return alloc.trial.is_healthy == true && alloc.yields == model::Yield::kNone &&
         up_since(alloc, group.update->health_check);
}

class Reviewer {
 public:
  Reviewer(const PlanInput& input, const Refs<Alloc>& allocs, Plan& plan)
      : in_(input), allocs_(allocs), plan_(plan), next_(*input.deployment) {}

  void run(const Counts& slots) {
    for (const auto& [name, rollout] : next_.groups)
      censuses_[name].group = in_.spec.find_group(name);
    for (const Ref<Alloc>& alloc : allocs_) {
      if (Census* census = lookup(censuses_, alloc->slot.group)) count(*alloc, *census);
    }
    // This plan's changes are not counted yet, so only a plan with none may conclude the
    // deployment.
    is_idle_ = plan_.size() == 0;
    for (auto& [name, rollout] : next_.groups) {
      rollout.desired_total = slots.at(name);
      record(censuses_.at(name), rollout);
      if (next_.status == kRunning) keep_time(name, censuses_.at(name), rollout);
    }
    if (is_idle_ && next_.status == kRunning) conclude();
    if (next_.status == kPaused) explain({Code::kPaused, "is paused"}, "deployment resume");
    if (next_ != *in_.deployment) plan_.deployment = std::move(next_);
  }

 private:
  struct Census {
    const model::Group* group = nullptr;
    int placed = 0;
    int healthy = 0;
    int unhealthy = 0;
    int ready = 0;  // Healthy, and still up, in the slots that they are to have.
    std::vector<Uuid> canaries;
    bool has_unknown = false;
    bool has_surplus = false;
    bool has_lost_a_slot = false;  // One is unhealthy, and the reschedule policy allows no other.
    // When the oldest allocation that is up and not yet judged began its trial.
    std::optional<Instant> oldest_hopeful;
  };

  // silence: a deadline that began before the server was listening lasts until the end of the
  // grace.
  [[nodiscard]] Instant deadline_after(Instant since, Duration limit) const {
    return since < in_.attentive_since ? std::max(since + limit, in_.patient_until) : since + limit;
  }

  std::optional<bool> verdict_on(const Alloc& alloc, Census& census) {
    const model::UpdateStrategy& update = *census.group->update;
    if (alloc.ended_as(model::Outcome::kFailed) && alloc.stop() == nullptr) return false;
    if (!alloc.wanted() || alloc.unknown_since || update.health_check == "manual")
      return std::nullopt;
    if (const std::optional<Instant> moment = proven_at(alloc, *census.group)) {
      if (plan_.is_due(*moment, in_.now)) return true;
      pull_forward(census.oldest_hopeful, alloc.trial.since);
      return std::nullopt;
    }
    if (const Ref<Alloc> previous = alloc.previous ? in_.state.alloc(alloc.previous) : nullptr;
        previous != nullptr && !previous->wanted() && !previous->ended())
      return std::nullopt;  // It may be waiting for that one's exit.
    if (plan_.is_due(deadline_after(alloc.trial.since, update.healthy_deadline), in_.now))
      return false;
    return std::nullopt;
  }

  static bool is_last_chance_gone(const Alloc& alloc, const model::Group& group) {
    if (alloc.trial.is_healthy != false || alloc.next || alloc.stop() != nullptr ||
        !group.reschedule_policy)
      return false;
    std::vector<model::Retry> retries = alloc.retries;
    return !add_retry(retries, *group.reschedule_policy, alloc, alloc.trial.judged_at);
  }

  void count(const Alloc& alloc, Census& census) {
    const bool is_holder = alloc.wanted() && alloc.yields == model::Yield::kNone;
    census.has_unknown = census.has_unknown || (is_holder && alloc.unknown_since);
    census.has_surplus =
        census.has_surplus || (alloc.wanted() && alloc.yields == model::Yield::kToUpdate);
    if (alloc.trial.deployment != next_.id) return;
    ++census.placed;
    if (alloc.trial.is_canary) census.canaries.push_back(alloc.id);
    if (!alloc.trial.is_healthy && plan_.size() < in_.limit) {
      if (const std::optional<bool> verdict = verdict_on(alloc, census))
        plan_.verdicts.emplace_back(alloc.id, *verdict);
    }
    census.unhealthy += alloc.trial.is_healthy == false ? 1 : 0;
    census.has_lost_a_slot = census.has_lost_a_slot || is_last_chance_gone(alloc, *census.group);
    census.healthy += is_holder && alloc.trial.is_healthy == true ? 1 : 0;
    census.ready += !alloc.slot.is_spare && is_ready(alloc, *census.group) ? 1 : 0;
  }

  static void record(const Census& census, Rollout& rollout) {
    rollout.placed = std::max(rollout.placed, census.placed);
    rollout.unhealthy = std::max(rollout.unhealthy, census.unhealthy);
    rollout.healthy = census.healthy;
    if (rollout.awaits_promotion()) rollout.canaries = census.canaries;
    if (rollout.healthy > rollout.most_healthy) rollout.owes_since.reset();
    rollout.most_healthy = std::max(rollout.most_healthy, rollout.healthy);
  }

  [[nodiscard]] bool has_done_its_part(const Census& census, const Rollout& rollout) const {
    if (rollout.awaits_promotion())
      return ready_canaries(next_, allocs_, *census.group) >= rollout.desired_canaries;
    return census.ready >= rollout.desired_total && !census.has_surplus;
  }

  void keep_time(const std::string& name, const Census& census, Rollout& rollout) {
    const bool is_done = has_done_its_part(census, rollout);
    all_done_ = all_done_ && is_done;
    canaries_are_done_ = canaries_are_done_ && (is_done || !rollout.awaits_promotion());
    // silence: a node that is down says nothing of the new version.
    const bool is_excused = census.has_unknown && rollout.unhealthy == 0;
    probe<"a silent node stops a deployment's clock">(is_excused && !is_done);
    if (is_done || is_excused) rollout.owes_since.reset();
    if (is_done) return;
    if (!is_excused && !rollout.owes_since) rollout.owes_since = in_.now;
    std::optional<Instant> deadline;
    if (rollout.owes_since && rollout.progress_deadline > 0s)
      deadline = deadline_after(*rollout.owes_since, rollout.progress_deadline);
    probe<"a deployment fails for want of reschedules">(census.has_lost_a_slot);
    if ((rollout.progress_deadline == 0s && rollout.unhealthy > 0) || census.has_lost_a_slot) {
      fail(rollout, "Failed due to unhealthy allocations");
    } else if (deadline && plan_.is_due(*deadline, in_.now) &&
               census.oldest_hopeful.value_or(Instant::max()) > *deadline) {
      fail(rollout, "Failed due to progress deadline");
    } else if (in_.explain) {
      const bool is_canary = rollout.awaits_promotion();
      explain({Code::kUnhealthy,
               fmt::format("has {} of {} {} of group {} healthy{}", rollout.healthy,
                           is_canary ? rollout.desired_canaries : rollout.desired_total,
                           is_canary ? "canaries" : "replicas", quote(name),
                           census.group->update->health_check == "manual"
                               ? ", by an operator's word alone"
                               : ""),
               rollout.owes_since, deadline},
              "deployment fail");
    }
  }

  void fail(const Rollout& rollout, std::string cause) {
    if (!is_idle_) return;
    next_.status = kFailed;
    next_.cause = std::move(cause);
    plan_.rolls_back = rollout.auto_revert;
  }

  void conclude() {
    std::vector<Rollout*> waiting;
    for (auto& [name, rollout] : next_.groups) {
      if (rollout.awaits_promotion()) waiting.push_back(&rollout);
    }
    if (waiting.empty() && all_done_) next_.status = kSuccessful;
    if (waiting.empty() || !canaries_are_done_) return;
    if (std::ranges::all_of(waiting, &Rollout::auto_promote)) {
      for (Rollout* rollout : waiting) rollout->promoted = true;
    } else {
      explain({Code::kPromotion, "has healthy canaries, and waits for an operator's word"},
              "deployment promote");
    }
  }

  void explain(model::Reason reason, std::string_view command) const {
    if (!in_.explain) return;
    reason.message = fmt::format("Deployment {} {}", next_.id.short_text(), reason.message);
    reason.remedy = model::remedy(command, {next_.id.short_text()}, in_.spec.namespace_);
    in_.explain({}, std::move(reason));
  }

  const PlanInput& in_;
  const Refs<Alloc>& allocs_;
  Plan& plan_;
  Deployment next_;
  std::map<std::string, Census> censuses_;
  bool is_idle_ = false;
  bool all_done_ = true;
  bool canaries_are_done_ = true;
};

}  // namespace

void review_deployment(const PlanInput& input, const Refs<Alloc>& allocs, const Counts& slots,
                       Plan& plan) {
  const Deployment& deployment = *input.deployment;
  if (deployment.is_active()) Reviewer(input, allocs, plan).run(slots);
  if (deployment.status != kFailed || !input.explain) return;
  input.explain(
      {}, {Code::kFailed,
           fmt::format("Deployment {} has stopped, and each replica keeps its version: {}",
                       deployment.id.short_text(), deployment.cause),
           deployment.stamps.modify_time,
           {},
           model::remedy("job eval -force-reschedule", {input.spec.id}, input.spec.namespace_)});
}

int ready_canaries(const Deployment& deployment, const Refs<Alloc>& allocs,
                   const model::Group& group) {
  return static_cast<int>(std::ranges::count_if(allocs, [&](const Ref<Alloc>& alloc) {
    return alloc->trial.is_canary && alloc->trial.deployment == deployment.id &&
           alloc->slot.group == group.name && is_ready(*alloc, group);
  }));
}

std::string_view name_of(DeploymentStatus status) {
  switch (status) {
    case kRunning: return "running";
    case kPaused: return "paused";
    case kSuccessful: return "successful";
    case kFailed: return "failed";
    case kCancelled: return "cancelled";
  }
  UNREACHABLE();
}

std::string describe(const Deployment& deployment) {
  if (deployment.status == kSuccessful) return "Deployment completed successfully";
  if (deployment.status == kPaused) return "Deployment is paused";
  if (deployment.status != kRunning) return deployment.cause;
  std::string_view more;
  for (const auto& [name, rollout] : deployment.groups) {
    if (!rollout.awaits_promotion()) continue;
    if (!rollout.auto_promote) return "Deployment is running but requires manual promotion";
    more = " pending automatic promotion";
  }
  return fmt::format("Deployment is running{}", more);
}

}  // namespace drover::cluster
