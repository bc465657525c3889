#include "agent/api/views/views.h"

namespace drover::api {
namespace {

// Nomad has no warning status, so a warning is shown as a failure.
const char* status_text(node::CheckStatus status) {
  if (status == node::CheckStatus::kPending) return "pending";
  return status == node::CheckStatus::kPassing ? "success" : "failure";
}

}  // namespace

types::ServiceInstance listing_view(const model::Listing& listing,
                                    const std::string& namespace_name,
                                    const model::Stamps& stamps) {
  const model::Instance& instance = listing.instance;
  return {.ID = instance.id,
          .ServiceName = instance.name,
          .Namespace = namespace_name,
          .NodeID = listing.node.text(),
          .Datacenter = listing.datacenter,
          .JobID = listing.job,
          .AllocID = listing.alloc.text(),
          .Tags = instance.tags,
          .Meta = instance.meta,
          .Address = instance.address,
          .Port = instance.port,
          .Status = instance.is_ready ? "passing" : "critical",
          .CreateIndex = stamps.create_index,
          .ModifyIndex = stamps.modify_index};
}

Keyed<types::CheckResult> checks_view(const node::Runner& runner, const node::Alloc& alloc) {
  const model::Assignment& assignment = alloc.assignment;
  Keyed<types::CheckResult> views;
  for (const auto& [id, state] : alloc.checks) {
    const node::Monitor::Watch& watch = runner.monitor_of(assignment.id)->watches().at(id);
    const node::CheckTarget& target = *watch.probe;
    const node::CheckResult latest =
        watch.latest.value_or(node::CheckResult{.output = state.output});
    views.push_back(
        {id,
         {.ID = id,
          .Check = target.check.name,
          .Group = model::alloc_name(runner.job_of(alloc).id, assignment.group, assignment.index),
          .Task = target.task,
          .Service = target.service,
          .Mode = target.check.on_update == "ignore" ? "readiness" : "healthiness",
          .Status = status_text(state.status),
          .StatusCode = latest.status_code,
          .Output = latest.output,
          .Timestamp = watch.latest_at.time_since_epoch() / 1s}});
  }
  return views;
}

}  // namespace drover::api
