#include "core/cluster/jobs/children.h"

#include <fmt/format.h>

#include "core/cluster/jobs/status.h"

namespace drover::cluster {
namespace {

std::string outlook(const model::Periodic& periodic, const Result<model::LaunchTimes>& times) {
  if (!times) return "Its schedule cannot be read: " + times.error().message;
  if (!periodic.enabled) return "Its schedule is not enabled";
  return times->next ? "Its next launch" : "Its schedule has no launch left";
}

}  // namespace

Refs<JobRecord> children_of(const State& state, const model::JobKey& parent) {
  const model::JobKey first{parent.namespace_, parent.id + "/"};
  Refs<JobRecord> children;
  state.scan_jobs(first, [&](const Ref<JobRecord>& job) {
    if (job->key.namespace_ != first.namespace_ || !job->key.id.starts_with(first.id)) return false;
    if (state.version(job->version)->spec.parent_id == parent.id) children.push_back(job);
    return true;
  });
  return children;
}

Ref<JobRecord> overlapping_child(const State& state, const model::Job& parent) {
  if (!parent.periodic || !parent.periodic->prohibit_overlap) return nullptr;
  for (const Ref<JobRecord>& child : children_of(state, parent.key())) {
    if (status_of(state, *child) != JobStatus::kDead) return child;
  }
  return nullptr;
}

Plan plan_launch(const PlanInput& input) {
  const model::Job& spec = input.spec;
  Plan plan;
  if (spec.stop || !spec.periodic || spec.is_parameterized()) return plan;
  const Ref<JobRecord> job = input.state.job(input.job);
  const auto times =
      launch_times(*spec.periodic, job == nullptr ? input.now : job->launched_until, input.now);
  if (times && spec.periodic->enabled) {
    plan.launch = times->due;
    plan.look_again = times->next;
  }
  if (!input.explain) return plan;
  if (job != nullptr && job->launched_until > input.now + 1min) {
    input.explain({}, {.code = Code::kScheduled,
                       .message = "The server's clock has gone back, and no time is launched "
                                  "twice. If it was wrong before, purge the job and run it again",
                       .until = job->launched_until,
                       .remedy = model::remedy("job stop -purge", {spec.id}, spec.namespace_)});
  }
  input.explain({}, {.code = Code::kScheduled,
                     .message = outlook(*spec.periodic, times),
                     .until = plan.look_again,
                     .remedy = model::remedy("job periodic force", {spec.id}, spec.namespace_)});
  if (const Ref<JobRecord> child = overlapping_child(input.state, spec)) {
    input.explain({}, {.code = Code::kOverlap,
                       .message = fmt::format("Its launches are skipped until job {} has ended",
                                              quote(child->key.id)),
                       .since = child->stamps.create_time,
                       .remedy = model::remedy("job stop", {child->key.id}, spec.namespace_)});
  }
  return plan;
}

}  // namespace drover::cluster
