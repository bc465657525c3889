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
        // As in Nomad, a change of eligibility counts as one of its drain.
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

void write_event(JsonWriter& out, const server::Event& event, const EventLabel& label) {
  out.object([&] {
    out.field("Topic", label.topic)
        .field("Type", label.type)
        .field("Key", label.key)
        .field("Namespace", label.namespace_name)
        .field("FilterKeys", label.filter_keys)
        .field("Index", event.index);
    out.object("Payload", [&] {
      out.key(label.topic);
      match(
          event.subject,
          [&](const Ref<JobVersion>& version) {
            write_job(out, *event.job, *version, event.job_status);
          },
          [&](const Ref<Eval>& eval) { write_eval(out, *eval, event.version->spec); },
          [&](const Ref<Alloc>& alloc) {
            const model::Job& job = event.version->spec;
            const model::Node& node = event.node->node;
            event.service == nullptr
                ? write_alloc_stub(out, *alloc, *event.version, node, {.resources = true})
                : write_listing(out, listing_of(*event.service, *alloc, job, node), job.namespace_,
                                alloc->stamps);
          },
          [&](const Ref<ReportedAlloc>& alloc) {
            write_listing(out, listing_of(*event.service, *alloc), alloc->job.namespace_,
                          alloc->stamps);
          },
          [&](const Ref<Deployment>& deployment) {
            write_deployment(out, *deployment, *event.job);
          },
          [&](const Ref<NodeRecord>& record) { write_node(out, *record, true); },
          [&](const Ref<SetRecord>& set) { write_set(out, *set); },
          [&](const Ref<Scope>& pool) { write_scope(out, *pool); },
          [](const auto&) { UNREACHABLE(); });
    });
  });
}

}  // namespace drover::api
