#include <numeric>

#include "agent/api/views/views.h"

namespace drover::api {
namespace {

using namespace cluster;

int total(const Counts& counts) {
  return std::accumulate(counts.begin(), counts.end(), 0,
                         [](int sum, const auto& entry) { return sum + entry.second; });
}

void write_rejection(JsonWriter& out, const Rejection& node) {
  out.object([&] {
    out.field("NodeID", node.node_id)
        .field("NodeName", node.node_name)
        .field("NodeClass", node.node_class)
        .field("Reason", node.reason);
  });
}

}  // namespace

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
            .field("ClassFiltered", failure.classes_filtered)
            .field("ClassExhausted", failure.classes_exhausted)
            .field("CoalescedFailures", failure.unplaced - 1);
        out.key("Nodes").array(failure.nodes,
                               [&](const Rejection& node) { write_rejection(out, node); });
      });
    }
  });
}

void write_eval(JsonWriter& out, const State& state, const Eval& eval) {
  write_eval(out, eval, state.version(state.job(eval.job)->version)->spec);
}

void write_eval(JsonWriter& out, const Eval& eval, const model::Job& spec) {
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
        .field("DeploymentID", eval.deployment);
    if (eval.wait_until) out.field("WaitUntil", format_instant(*eval.wait_until));
    write_failures(out, eval.failures);
    out.object("QueuedAllocations", [&] {
      for (const PlacementFailure& failure : eval.failures)
        out.field(failure.group, failure.unplaced);
    });
    write_stamps(out, eval.stamps);
  });
}

}  // namespace drover::api
