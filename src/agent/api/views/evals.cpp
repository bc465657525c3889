#include <numeric>

#include "agent/api/views/views.h"

namespace drover::api {
namespace {

using namespace cluster;

int total(const Counts& counts) {
  return std::accumulate(counts.begin(), counts.end(), 0,
                         [](int sum, const auto& entry) { return sum + entry.second; });
}

types::Rejection rejection_view(const Rejection& node) {
  return {node.node_id.text(), node.node_name, node.node_class, node.reason};
}

Named<types::PlacementFailure> failure_view(const PlacementFailure& failure) {
  return {failure.group,
          {.NodesInPool = failure.nodes_in_pool,
           .NodesAvailable = failure.available,
           .NodesEvaluated = total(failure.available),
           .NodesFiltered = total(failure.filtered),
           .ConstraintFiltered = failure.filtered,
           .NodesExhausted = total(failure.exhausted),
           .DimensionExhausted = failure.exhausted,
           .ClassFiltered = failure.classes_filtered,
           .ClassExhausted = failure.classes_exhausted,
           .CoalescedFailures = failure.unplaced - 1,
           .Nodes = views_of(failure.nodes, rejection_view)}};
}

}  // namespace

types::PlacementFailures failures_view(const std::vector<PlacementFailure>& failures) {
  if (failures.empty()) return std::nullopt;
  return views_of(failures, failure_view);
}

types::Evaluation eval_view(const State& state, const Eval& eval) {
  return eval_view(eval, state.version(state.job(eval.job)->version)->spec);
}

types::Evaluation eval_view(const Eval& eval, const model::Job& spec) {
  types::Evaluation view{.ID = eval.id.text(),
                         .Namespace = spec.namespace_,
                         .JobID = spec.id,
                         .JobModifyIndex = eval.job_modify_index,
                         .Type = spec.type,
                         .Priority = spec.priority,
                         .TriggeredBy = eval.triggered_by,
                         .Status = std::string(name_of(eval.status)),
                         .StatusDescription = eval.status == EvalStatus::kBlocked
                                                  ? "created to place remaining allocations"
                                                  : "",
                         .PreviousEval = eval.previous.text(),
                         .BlockedEval = eval.blocked.text(),
                         .DeploymentID = eval.deployment.text(),
                         .WaitUntil = eval.wait_until,
                         .FailedTGAllocs = failures_view(eval.failures)};
  for (const PlacementFailure& failure : eval.failures)
    view.QueuedAllocations.push_back({failure.group, failure.unplaced});
  return stamped(eval.stamps, std::move(view));
}

}  // namespace drover::api
