#include <algorithm>
#include <numeric>

#include "api/views/views.h"
#include "cluster/jobs/status.h"
#include "formats/job_json.h"

namespace drover::api {
namespace {

using namespace cluster;

int total(const Counts& counts) {
  return std::accumulate(counts.begin(), counts.end(), 0,
                         [](int sum, const auto& entry) { return sum + entry.second; });
}

void write_state_fields(JsonWriter& out, const State& state, const JobRecord& job,
                        const JobVersion& version) {
  out.field("ParentID", "")
      .field("Status", name_of(status_of(state, job)))
      .field("StatusDescription", "")
      .field("SubmitTime", version.stamps.create_time)
      .field("CreateIndex", job.stamps.create_index)
      .field("ModifyIndex",
             version.serial == job.version ? job.stamps.modify_index : version.stamps.modify_index)
      .field("JobModifyIndex", version.stamps.create_index)
      .field("Multiregion", nullptr);
}

}  // namespace

void write_job(JsonWriter& out, const State& state, const JobVersion& version) {
  out.object([&] {
    formats::write_job_fields(out, version.spec);
    write_state_fields(out, state, *state.job(version.job), version);
    out.field("Version", version.number)
        .field("Stable", false)
        .field("AllAtOnce", false)
        .field("Dispatched", false)
        .field("Periodic", nullptr)
        .field("ParameterizedJob", nullptr);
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
        .field("Periodic", false)
        .field("ParameterizedJob", false);
    write_state_fields(out, state, job, *version);
    write_summary(out.key("JobSummary"), state, job);
    if (with_meta) out.field("Meta", spec.meta);
  });
}

void write_summary(JsonWriter& out, const State& state, const JobRecord& job) {
  const model::Job& spec = state.version(job.version)->spec;
  const auto write_group = [&](const model::Group& group) {
    const Tally tally = tally_of(state, job, group.name);
    // Slots remember what collection has since removed.
    out.field("Queued", queued(spec, group, tally))
        .field("Starting", tally.starting)
        .field("Running", tally.running)
        .field("Complete", std::max(tally.complete, tally.slots_succeeded))
        .field("Failed", std::max(tally.failed, tally.slots_failed))
        .field("Lost", tally.lost)
        .field("Unknown", 0);
  };
  out.object([&] {
    out.field("JobID", job.key.id)
        .field("Namespace", job.key.namespace_)
        .field("CreateIndex", job.stamps.create_index)
        .field("ModifyIndex", state.last_change(job.key));
    out.object("Children", [&] { out.field("Pending", 0).field("Running", 0).field("Dead", 0); });
    out.object("Summary", [&] {
      for (const model::Group& group : spec.task_groups)
        out.object(group.name, [&] { write_group(group); });
    });
  });
}

void write_failures(JsonWriter& out, const std::vector<PlacementFailure>& failures) {
  if (failures.empty()) {
    out.field("FailedTGAllocs", nullptr);
    return;
  }
  out.object("FailedTGAllocs", [&] {
    for (const PlacementFailure& failure : failures) {
      out.object(failure.group, [&] {
        out.field("NodesInPool", failure.nodes_in_pool)
            .field("NodesAvailable", failure.available)
            .field("NodesEvaluated", total(failure.available))
            .field("NodesFiltered", total(failure.filtered))
            .field("ConstraintFiltered", failure.filtered)
            .field("NodesExhausted", total(failure.exhausted))
            .field("DimensionExhausted", failure.exhausted)
            .field("CoalescedFailures", failure.unplaced - 1);
      });
    }
  });
}

void write_eval(JsonWriter& out, const State& state, const Eval& eval) {
  const model::Job& spec = state.version(state.job(eval.job)->version)->spec;
  out.object([&] {
    out.field("ID", eval.id)
        .field("Namespace", spec.namespace_)
        .field("JobID", spec.id)
        .field("JobModifyIndex", eval.job_modify_index)
        .field("Type", spec.type)
        .field("Priority", spec.priority)
        .field("TriggeredBy", eval.triggered_by)
        .field("Status", name_of(eval.status))
        .field("StatusDescription",
               eval.status == EvalStatus::kBlocked ? "created to place remaining allocations" : "")
        .field("PreviousEval", eval.previous)
        .field("BlockedEval", eval.blocked)
        .field("NextEval", "")
        .field("NodeID", "")
        .field("DeploymentID", "");
    write_failures(out, eval.failures);
    out.object("QueuedAllocations", [&] {
      for (const PlacementFailure& failure : eval.failures)
        out.field(failure.group, failure.unplaced);
    });
    write_stamps(out, eval.stamps);
  });
}

}  // namespace drover::api
