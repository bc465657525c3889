#include <algorithm>

#include "agent/api/views/scaling.h"
#include "agent/api/views/views.h"
#include "core/cluster/deployments/changes.h"
#include "core/cluster/jobs/children.h"
#include "core/cluster/jobs/status.h"
#include "formats/job_json.h"

namespace drover::api {
namespace {

using namespace cluster;

// Fills in the fields that a job and its stub share.
void add_state(const JobRecord& job, const JobVersion& version, JobStatus status, auto& view) {
  view.Status = name_of(status);
  view.SubmitTime = version.stamps.create_time;
  view.CreateIndex = job.stamps.create_index;
  view.ModifyIndex =
      version.serial == job.version ? job.stamps.modify_index : version.stamps.modify_index;
  view.JobModifyIndex = version.stamps.create_index;
}

types::JobCounts children_view(const State& state, const model::Job& spec) {
  std::map<JobStatus, int> counts;
  for (const Ref<JobRecord>& child :
       spec.is_parent() ? children_of(state, spec.key()) : Refs<JobRecord>{})
    counts[status_of(state, *child)] += child->purged ? 0 : 1;
  return {counts[JobStatus::kPending], counts[JobStatus::kRunning], counts[JobStatus::kDead]};
}

void add_policies(const JobRecord& job, model::Job& spec) {
  const auto has_any = [](const model::Group& group) {
    return group.scaling || !std::ranges::all_of(group.tasks, [](const model::Task& task) {
             return task.scaling_policies.empty();
           });
  };
  if (std::ranges::none_of(spec.task_groups, has_any)) return;  // Editing would copy the groups.
  for (model::Group& group : spec.task_groups.edit()) {
    if (group.scaling) group.scaling = policy_of(job, spec, group);
    for (model::Task& task : group.tasks) {
      for (model::Scaling& policy : task.scaling_policies)
        policy.target = {{"Namespace", spec.namespace_},
                         {"Job", spec.id},
                         {"Group", group.name},
                         {"Task", task.name}};
    }
  }
}

types::ScaleEvent scale_event_view(const ScaleEvent& event) {
  return {.Time = event.time,
          .PreviousCount = event.previous_count,
          .Message = event.message,
          .Error = event.error,
          .Meta = event.meta,
          .CreateIndex = event.index,
          .EvalID = event.eval.text(),
          .Count = event.count};
}

}  // namespace

types::Job job_view(const State& state, const JobVersion& version) {
  const Ref<JobRecord> job = state.job(version.job);
  return job_view(*job, version, status_of(state, *job));
}

types::Job job_view(const JobRecord& job, const JobVersion& version, JobStatus status) {
  types::Job view{version.spec};
  add_state(job, version, status, view);
  view.Version = version.number;
  for (const VersionTag& tag : job.tags) {
    if (tag.version == version.serial) view.VersionTag = {tag.name, tag.description, tag.time};
  }
  add_policies(job, view);
  view.Stable = std::ranges::count(job.stable, version.serial) > 0;
  return view;
}

types::JobStub job_stub_view(const State& state, const JobRecord& job, bool with_meta) {
  const Ref<JobVersion> version = state.version(job.version);
  const model::Job& spec = version->spec;
  types::JobStub view{.ID = spec.id,
                      .Name = spec.name,
                      .Namespace = spec.namespace_,
                      .Datacenters = spec.datacenters,
                      .NodePool = spec.node_pool,
                      .Type = spec.type,
                      .Priority = spec.priority,
                      .Stop = spec.stop,
                      .ParentID = spec.parent_id,
                      .Periodic = spec.periodic.has_value(),
                      .ParameterizedJob = spec.is_parameterized(),
                      .JobSummary = summary_view(state, job)};
  add_state(job, *version, status_of(state, job), view);
  if (with_meta) view.Meta = spec.meta;
  return view;
}

// A parent's summary counts its child jobs, so a change to any job may change it.
Index summary_index(const State& state, const JobRecord& job) {
  return state.version(job.version)->spec.is_parent() ? state.last_change(Topic::kJobs)
                                                      : state.last_change(job.key);
}

types::JobSummary summary_view(const State& state, const JobRecord& job) {
  const model::Job& spec = state.version(job.version)->spec;
  types::JobSummary view{.JobID = job.key.id,
                         .Namespace = job.key.namespace_,
                         .CreateIndex = job.stamps.create_index,
                         .ModifyIndex = summary_index(state, job),
                         .Children = children_view(state, spec)};
  for (const model::Group& group : spec.task_groups) {
    const Tally tally = tally_of(state, job, group.name);
    view.SlotsFailed += tally.slots_failed;
    // The slots' tallies still count allocations that have been garbage collected.
    view.Summary.push_back({group.name,
                            {.Queued = queued(state, job, group),
                             .Starting = tally.starting,
                             .Running = tally.running,
                             .Complete = std::max(tally.complete, tally.slots_succeeded),
                             .Failed = std::max(tally.failed, tally.slots_failed),
                             .Lost = tally.lost,
                             .Unknown = tally.unknown}});
  }
  return view;
}

types::ScaleStatus scale_status_view(const State& state, const JobRecord& job) {
  const Ref<JobVersion> version = state.version(job.version);
  const Ref<Deployment> deployment = cluster::deployment_of(state, job.serial);
  const auto of_group = [&](const model::Group& group) -> Named<types::GroupScale> {
    const Tally tally = tally_of(state, job, group.name);
    const Rollout* rollout =
        deployment == nullptr ? nullptr : lookup(deployment->groups, group.name);
    types::GroupScale view{.Desired = group.count,
                           .Placed = tally.wanted,
                           .Running = tally.running,
                           .Healthy = rollout == nullptr ? 0 : rollout->healthy,
                           .Unhealthy = rollout == nullptr ? 0 : rollout->unhealthy};
    for (const ScaleEvent& event : job.scale_events) {
      if (event.group == group.name) view.Events.push_back(scale_event_view(event));
    }
    std::ranges::reverse(view.Events);
    return {group.name, std::move(view)};
  };
  return {.JobID = job.key.id,
          .Namespace = job.key.namespace_,
          .JobStopped = version->spec.stop,
          .JobCreateIndex = job.stamps.create_index,
          .JobModifyIndex = version->stamps.create_index,
          .TaskGroups = views_of(version->spec.task_groups, of_group)};
}

}  // namespace drover::api
