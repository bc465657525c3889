#include <algorithm>

#include "agent/api/views/views.h"
#include "core/cluster/deployments/changes.h"
#include "core/cluster/jobs/children.h"
#include "core/cluster/jobs/status.h"
#include "formats/job_json.h"

namespace drover::api {
namespace {

using namespace cluster;

void write_scale_event(JsonWriter& out, const ScaleEvent& event) {
  out.object([&] {
    out.field("Time", event.time)
        .field("PreviousCount", event.previous_count)
        .field("Message", event.message)
        .field("Error", event.error)
        .field("Meta", event.meta)
        .field("EvalID", event.eval);
    if (event.count) out.field("Count", *event.count);
  });
}

void write_state_fields(JsonWriter& out, const JobRecord& job, const JobVersion& version,
                        JobStatus status) {
  out.field("Status", name_of(status))
      .field("StatusDescription", "")
      .field("SubmitTime", version.stamps.create_time)
      .field("CreateIndex", job.stamps.create_index)
      .field("ModifyIndex",
             version.serial == job.version ? job.stamps.modify_index : version.stamps.modify_index)
      .field("JobModifyIndex", version.stamps.create_index)
      .field("Multiregion", nullptr);
}

void write_children(JsonWriter& out, const State& state, const model::Job& spec) {
  std::map<JobStatus, int> counts;
  for (const Ref<JobRecord>& child :
       spec.is_parent() ? children_of(state, spec.key()) : Refs<JobRecord>{})
    counts[status_of(state, *child)] += child->purged ? 0 : 1;
  out.field("Pending", counts[JobStatus::kPending])
      .field("Running", counts[JobStatus::kRunning])
      .field("Dead", counts[JobStatus::kDead]);
}

}  // namespace

void write_job(JsonWriter& out, const State& state, const JobVersion& version) {
  const Ref<JobRecord> job = state.job(version.job);
  write_job(out, *job, version, status_of(state, *job));
}

void write_job(JsonWriter& out, const JobRecord& job, const JobVersion& version, JobStatus status) {
  out.object([&] {
    formats::write_job_fields(out, version.spec);
    write_state_fields(out, job, version, status);
    out.field("Version", version.number)
        .field("Stable", std::ranges::count(job.stable, version.serial) > 0)
        .field("AllAtOnce", false);
  });
}

void write_job_stub(JsonWriter& out, const State& state, const JobRecord& job, bool with_meta) {
  const Ref<JobVersion> version = state.version(job.version);
  const model::Job& spec = version->spec;
  out.object([&] {
    out.field("ID", spec.id)
        .field("Name", spec.name)
        .field("Namespace", spec.namespace_)
        .field("Datacenters", spec.datacenters)
        .field("NodePool", spec.node_pool)
        .field("Type", spec.type)
        .field("Priority", spec.priority)
        .field("Stop", spec.stop)
        .field("ParentID", spec.parent_id)
        .field("Periodic", spec.periodic.has_value())
        .field("ParameterizedJob", spec.is_parameterized());
    write_state_fields(out, job, *version, status_of(state, job));
    write_summary(out.key("JobSummary"), state, job);
    if (with_meta) out.field("Meta", spec.meta);
  });
}

// A parent's summary counts other jobs.
Index summary_index(const State& state, const JobRecord& job) {
  return state.version(job.version)->spec.is_parent() ? state.last_change(Topic::kJobs)
                                                      : state.last_change(job.key);
}

void write_summary(JsonWriter& out, const State& state, const JobRecord& job) {
  const model::Job& spec = state.version(job.version)->spec;
  const auto write_group = [&](const model::Group& group) {
    const Tally tally = tally_of(state, job, group.name);
    // Slots remember what collection has since removed.
    out.field("Queued", queued(state, job, group))
        .field("Starting", tally.starting)
        .field("Running", tally.running)
        .field("Complete", std::max(tally.complete, tally.slots_succeeded))
        .field("Failed", std::max(tally.failed, tally.slots_failed))
        .field("Lost", tally.lost)
        .field("Unknown", tally.unknown);
  };
  int slots_failed = 0;
  for (const model::Group& group : spec.task_groups)
    slots_failed += tally_of(state, job, group.name).slots_failed;
  out.object([&] {
    out.field("JobID", job.key.id)
        .field("Namespace", job.key.namespace_)
        .field("CreateIndex", job.stamps.create_index)
        .field("ModifyIndex", summary_index(state, job))
        .field("SlotsFailed", slots_failed);
    out.object("Children", [&] { write_children(out, state, spec); });
    out.object("Summary", [&] {
      for (const model::Group& group : spec.task_groups)
        out.object(group.name, [&] { write_group(group); });
    });
  });
}

void write_scale_status(JsonWriter& out, const State& state, const JobRecord& job) {
  const Ref<JobVersion> version = state.version(job.version);
  const Ref<Deployment> deployment = cluster::deployment_of(state, job.serial);
  const auto write_group = [&](const model::Group& group) {
    const Tally tally = tally_of(state, job, group.name);
    const Rollout* rollout =
        deployment == nullptr ? nullptr : lookup(deployment->groups, group.name);
    out.field("Desired", group.count)
        .field("Placed", tally.wanted)
        .field("Running", tally.running)
        .field("Healthy", rollout == nullptr ? 0 : rollout->healthy)
        .field("Unhealthy", rollout == nullptr ? 0 : rollout->unhealthy);
    out.key("Events").array([&] {
      std::ranges::for_each(job.scale_events.rbegin(), job.scale_events.rend(),
                            [&](const ScaleEvent& event) {
                              if (event.group == group.name) write_scale_event(out, event);
                            });
    });
  };
  out.object([&] {
    out.field("JobID", job.key.id)
        .field("Namespace", job.key.namespace_)
        .field("JobStopped", version->spec.stop)
        .field("JobCreateIndex", job.stamps.create_index)
        .field("JobModifyIndex", version->stamps.create_index);
    out.object("TaskGroups", [&] {
      for (const model::Group& group : version->spec.task_groups)
        out.object(group.name, [&] { write_group(group); });
    });
  });
}

}  // namespace drover::api
