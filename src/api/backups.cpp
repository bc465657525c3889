// Routes that save and restore snapshots.

#include <boost/algorithm/hex.hpp>

#include "api/routes.h"
#include "base/base64.h"
#include "base/digest.h"
#include "os/system.h"

namespace drover::api {
namespace {

using namespace cluster;

// Only pointers are copied on the loop's thread. The leader's records may be ahead of its store.
Status save(Call& call) {
  const auto snapshot = std::make_shared<store::Snapshot>(store::Snapshot{
      os::wall_time(), DROVER_VERSION, call.state().counters(), call.state().records()});
  call.set_header("X-Nomad-Index", std::to_string(snapshot->counters.index));
  const auto encode = [self = call.shared_from_this(), snapshot](bool durable) {
    if (!durable) {
      self->refuse(self->server().health().error());
      return;
    }
    self->agent().worker.run(
        [snapshot] {
          std::string file = store::write_snapshot(*snapshot);
          return std::pair(encode_base64(boost::algorithm::unhex(digest("SHA256", file))),
                           std::move(file));
        },
        [self](std::pair<std::string, std::string> file) {
          self->set_header("Digest", "sha-256=" + file.first);
          self->send(self->response(std::move(file.second), "application/octet-stream"));
        });
  };
  call.server().follows() ? encode(true) : call.server().host().when_durable(encode);
  return {};
}

Status restore(Call& call) {
  call.agent().worker.run([&bytes = call.text()] { return store::read_snapshot(bytes); },
                          [self = call.shared_from_this()](Result<store::Snapshot> snapshot) {
                            const auto answer = [self](const Status& stored) {
                              stored ? self->reply("null") : self->refuse(stored.error());
                            };
                            const Status begun = self->health().and_then([&]() -> Status {
                              self->set_header("X-Nomad-Index",
                                               std::to_string(self->state().counters().index));
                              return self->server().restore(TRY(std::move(snapshot)), answer);
                            });
                            if (!begun) answer(begun);
                          });
  return {};
}

std::string status_json(const Call& call, const protocol::ServerHost::RestoreReport& report) {
  const Ref<Restoration> restoration = call.state().restoration();
  return json_object([&](JsonWriter& out) {
    out.field("Held", call.cluster().is_held())
        .field("NodesWaiting", report.nodes_waiting)
        .field("NodesUnheard", report.nodes_unheard);
    if (restoration != nullptr)
      out.field("RestoredAt", format_instant(restoration->stamps.create_time));
    if (restoration != nullptr && restoration->saved_at)
      out.field("SavedAt", format_instant(*restoration->saved_at));
    out.field("Starts", report.impact.starts);
    out.key("Stops").array(report.impact.stops, [&](const Cluster::Impact::Victim& victim) {
      out.object([&] {
        out.field("ID", victim.alloc)
            .field("Namespace", victim.namespace_)
            .field("Name", victim.name)
            .field("NodeID", victim.node)
            .field("NodeName", victim.node_name)
            .field("Cause", victim.cause);
      });
    });
  });
}

Status read_status(Call& call) {
  call.reply_durably(status_json(call, call.server().host().restore_report()));
  return {};
}

Status confirm(Call& call) {
  const protocol::ServerHost::RestoreReport report = call.server().host().restore_report();
  TRY(call.server().host().confirm_restore());
  // The others are logged as any stop is. These have no record that could change.
  for (Cluster::Impact::Victim victim : report.impact.stops) {
    if (call.agent().audit == nullptr || call.state().alloc(victim.alloc) != nullptr) continue;
    victim.cause = "snapshot-restore";
    call.agent().audit->add_stop(victim);
  }
  call.reply_durably(status_json(call, report));
  return {};
}

}  // namespace

Status check_not_held(const Call& call) {
  if (!call.cluster().is_held()) return {};
  return unavailable("the cluster is held after a restore: see `drover operator snapshot status`");
}

Routes backup_routes() {
  using namespace needs;
  using enum Verb;
  return {{kRead, "/v1/operator/snapshot", save, of_operator("snapshot-save")},
          {kWrite, "/v1/operator/snapshot", restore, kManagement},
          {kRead, "/v1/operator/snapshot/status", read_status, kManagement, Target::kLeader},
          {kWrite, "/v1/operator/snapshot/confirm", confirm, kManagement}};
}

}  // namespace drover::api
