// Routes that save and restore snapshots.

#include <boost/algorithm/hex.hpp>

#include "agent/api/routes/routes.h"
#include "agent/api/types/restores.h"
#include "base/base64.h"
#include "base/digest.h"
#include "io/os/system.h"

namespace drover::api {
namespace {

using namespace cluster;

// Only pointers are copied on the loop's thread. The leader's records may be ahead of its store.
Status save(Call& call) {
  const auto snapshot = std::make_shared<server::Snapshot>(server::Snapshot{
      os::wall_time(), DROVER_VERSION, call.state().counters(), call.state().records()});
  call.set_header("X-Nomad-Index", std::to_string(snapshot->counters.index));
  const auto encode = [self = call.shared_from_this(), snapshot](bool durable) {
    if (!durable) {
      self->refuse(self->server().health().error());
      return;
    }
    self->agent().worker.run(
        [snapshot] {
          std::string file = server::write_snapshot(*snapshot);
          return std::pair(encode_base64(boost::algorithm::unhex(digest("SHA256", file))),
                           std::move(file));
        },
        [self](std::pair<std::string, std::string> file) {
          self->set_header("Digest", "sha-256=" + file.first);
          self->send(self->response(std::move(file.second), "application/octet-stream"));
        });
  };
  if (call.server().follows()) {
    encode(true);
  } else {
    call.server().host().when_durable(encode);
  }
  return {};
}

Status restore(Call& call) {
  const bool discards = TRY(call.flag("discard_variables"));
  call.agent().worker.run(
      [&bytes = call.text()] { return server::read_snapshot(bytes); },
      [self = call.shared_from_this(), discards](Result<server::Snapshot> snapshot) {
        const auto answer = [self](const Status& stored, const net::Callback& answered) {
          self->audit(stored ? 200 : 503, [self, stored, answered](const Status& logged) {
            const auto explain = [](const Error& error) {
              return Error{Error::Code::kUnavailable,
                           error.message + "; the request has taken effect"};
            };
            self->reply_or_refuse(
                stored.and_then([&] { return logged.map_error(explain); }).map([] {
                  return std::string("null");
                }));
            answered();
          });
        };
        const Status begun = self->health().and_then([&]() -> Status {
          self->set_header("X-Nomad-Index", std::to_string(self->state().counters().index));
          return self->server().restore({TRY(std::move(snapshot)), self->token(), discards},
                                        answer);
        });
        if (!begun) self->refuse(begun.error());
      });
  return {};
}

using RestoreReport = protocol::ServerHost::RestoreReport;

std::string status_json(const RestoreReport& report, const Restoration* restoration, bool is_held) {
  types::RestoreStatus view{
      .Held = is_held, .NodesWaiting = report.nodes_waiting, .NodesUnheard = report.nodes_unheard};
  if (restoration != nullptr) {
    view.RestoredAt = restoration->stamps.create_time;
    view.SavedAt = restoration->saved_at;
  }
  const Impact& impact = report.impact;
  for (const Impact::Victim& each : impact.stops)
    view.Stops.push_back({each.alloc.text(), each.namespace_, each.name, each.node.text(),
                          each.node_name, std::string(each.cause)});
  for (const Impact::Start& each : impact.starts)
    view.Starts.push_back({each.namespace_, each.name});
  for (const Ref<Token>& each : impact.tokens)
    view.Tokens.push_back({each->accessor.text(), each->name});
  for (const Ref<Policy>& each : impact.policies) view.Policies.push_back({each->name});
  for (const Ref<SealedVariable>& each : impact.variables)
    view.Variables.push_back({each->namespace_, each->path});
  for (const std::string& each : impact.sign_in) view.SignIn.push_back({each});
  return json_text(view);
}

Status read_status(Call& call) {
  call.reply_apart([report = call.server().host().restore_report(),
                    restoration = call.state().restoration(),
                    is_held = call.cluster().state().is_held()] {
    return status_json(report(), restoration.get(), is_held);
  });
  return {};
}

// The confirmation takes effect at once. The report of its effects is computed afterwards.
Status confirm(Call& call) {
  std::function<RestoreReport()> find_report = call.server().host().restore_report();
  TRY(call.server().host().confirm_restore());
  call.server().host().when_durable([](bool) {});
  call.agent().forecaster.run(
      [find_report = std::move(find_report), restoration = call.state().restoration()] {
        RestoreReport report = find_report();
        return std::pair(status_json(report, restoration.get(), false),
                         std::move(report.impact.stops));
      },
      [self = call.shared_from_this()](
          std::pair<std::string, std::vector<cluster::Impact::Victim>> result) {
        // Other stops are audited when their records change. Unknown and lost allocations have no
        // record that could change, so they are audited here.
        for (cluster::Impact::Victim& victim : result.second) {
          if (self->agent().audit == nullptr ||
              (victim.cause != "unknown" && victim.cause != "lost"))
            continue;
          victim.cause = "snapshot-restore";
          self->agent().audit->add_stop(victim);
        }
        self->reply_if_healthy(std::move(result.first));
      });
  return {};
}

}  // namespace

Status check_not_held(const Call& call) {
  if (!call.cluster().state().is_held()) return {};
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
