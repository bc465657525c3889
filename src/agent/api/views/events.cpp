#include "agent/api/views/views.h"
#include "base/check.h"
#include "base/overloaded.h"
#include "core/cluster/catalog/listings.h"

namespace drover::api {

using namespace cluster;

namespace {

EventLabel label_of_service(const server::Event& event, const model::JobKey& job) {
  return {"Service",
          event.is_removal ? "ServiceDeregistration" : "ServiceRegistration",
          event.service->id,
          job.namespace_,
          {job.id, event.service->name}};
}

}  // namespace

EventLabel label_of(const server::Event& event) {
  const bool gone = event.is_removal;
  return match(
      event.subject,
      [&](const Ref<JobVersion>& version) -> EventLabel {
        return {"Job", gone ? "JobDeregistered" : "JobRegistered", version->spec.id,
                version->spec.namespace_};
      },
      [&](const Ref<Eval>& eval) -> EventLabel {
        return {"Evaluation",
                "EvaluationUpdated",
                eval->id.text(),
                event.version->spec.namespace_,
                {event.version->spec.id}};
      },
      [&](const Ref<Deployment>& deployment) -> EventLabel {
        return {"Deployment",
                "DeploymentStatusUpdate",
                deployment->id.text(),
                event.job->key.namespace_,
                {event.job->key.id}};
      },
      [&](const Ref<Alloc>& alloc) -> EventLabel {
        if (event.service != nullptr) return label_of_service(event, event.version->spec.key());
        return {"Allocation",
                "AllocationUpdated",
                alloc->id.text(),
                event.version->spec.namespace_,
                {event.version->spec.id}};
      },
      [&](const Ref<ReportedAlloc>& alloc) { return label_of_service(event, alloc->job); },
      [&](const Ref<NodeRecord>& record) -> EventLabel {
        if (gone) return {"Node", "NodeDeregistration", record->node.id.text()};
        // As in Nomad, a change of a node's eligibility is reported as a drain event.
        const auto closure = [](const NodeRecord& each) {
          return std::pair(each.eligible, each.drain ? each.drain->updated_at : Instant{});
        };
        const bool is_drain = event.node != nullptr && closure(*event.node) != closure(*record);
        return {"Node", is_drain ? "NodeDrain" : "NodeRegistration", record->node.id.text()};
      },
      [&](const Ref<SetRecord>& set) -> EventLabel {
        return {"JobSet", gone ? "JobSetDeleted" : "JobSetUpdated", set->key.id,
                set->key.namespace_};
      },
      [&](const Ref<Scope>& pool) -> EventLabel {
        return {"NodePool", gone ? "NodePoolDeleted" : "NodePoolUpserted", pool->name};
      },
      [](const auto&) -> EventLabel { UNREACHABLE(); });
}

types::Event event_view(const server::Event& event, const EventLabel& label) {
  std::string payload = match(
      event.subject,
      [&](const Ref<JobVersion>& version) {
        return json_text(job_view(*event.job, *version, event.job_status));
      },
      [&](const Ref<Eval>& eval) { return json_text(eval_view(*eval, event.version->spec)); },
      [&](const Ref<Alloc>& alloc) {
        const model::Job& job = event.version->spec;
        const model::Node& node = event.node->node;
        if (event.service == nullptr)
          return json_text(alloc_stub_view(*alloc, *event.version, node, {.resources = true}));
        return json_text(listing_view(listing_of(*event.service, *alloc, job, node), job.namespace_,
                                      alloc->stamps));
      },
      [&](const Ref<ReportedAlloc>& alloc) {
        return json_text(
            listing_view(listing_of(*event.service, *alloc), alloc->job.namespace_, alloc->stamps));
      },
      [&](const Ref<Deployment>& deployment) {
        return json_text(deployment_view(*deployment, *event.job));
      },
      [&](const Ref<NodeRecord>& record) { return json_text(node_view(*record)); },
      [&](const Ref<SetRecord>& set) { return json_text(set_view(*set)); },
      [&](const Ref<Scope>& pool) { return json_text(scope_view(*pool)); },
      [](const auto&) -> std::string { UNREACHABLE(); });
  const std::string topic(label.topic);
  return {.Topic = topic,
          .Type = std::string(label.type),
          .Key = label.key,
          .Namespace = label.namespace_name,
          .FilterKeys = label.filter_keys,
          .Index = event.index,
          .Payload = {{topic, {std::move(payload)}}}};
}

}  // namespace drover::api
