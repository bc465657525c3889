#include "agent/api/views/views.h"

namespace drover::api {
namespace {

// Nomad has no word for a warning.
std::string_view status_text(node::CheckStatus status) {
  if (status == node::CheckStatus::kPending) return "pending";
  return status == node::CheckStatus::kPassing ? "success" : "failure";
}

}  // namespace

void write_listing(JsonWriter& out, const model::Listing& listing,
                   const std::string& namespace_name, const model::Stamps& stamps) {
  const model::Instance& instance = listing.instance;
  out.object([&] {
    out.field("ID", instance.id)
        .field("ServiceName", instance.name)
        .field("Namespace", namespace_name)
        .field("NodeID", listing.node)
        .field("Datacenter", listing.datacenter)
        .field("JobID", listing.job)
        .field("AllocID", listing.alloc)
        .field("Tags", instance.tags)
        .field("Meta", instance.meta)
        .field("Address", instance.address)
        .field("Port", instance.port)
        .field("CreateIndex", stamps.create_index)
        .field("ModifyIndex", stamps.modify_index);
  });
}

void write_checks(JsonWriter& out, const node::Runner& runner, const node::Alloc& alloc) {
  const model::Assignment& assignment = alloc.assignment;
  const auto write_check = [&](const std::string& id, const node::CheckState& state) {
    const node::Monitor::Watch& watch = runner.monitor_of(assignment.id)->watches().at(id);
    const node::CheckTarget& probe = *watch.probe;
    const node::CheckResult latest =
        watch.latest.value_or(node::CheckResult{.output = state.output});
    out.field("ID", id)
        .field("Check", probe.check.name)
        .field("Group",
               model::alloc_name(runner.job_of(alloc).id, assignment.group, assignment.index))
        .field("Task", probe.task)
        .field("Service", probe.service)
        .field("Mode", probe.check.on_update == "ignore" ? "readiness" : "healthiness")
        .field("Status", status_text(state.status))
        .field("StatusCode", latest.status_code)
        .field("Output", latest.output)
        .field("Timestamp", watch.latest_at.time_since_epoch() / 1s);
  };
  out.object([&] {
    for (const auto& check : alloc.checks)
      out.object(check.first, [&] { write_check(check.first, check.second); });
  });
}

}  // namespace drover::api
