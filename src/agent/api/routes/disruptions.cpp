// Routes for taints, zones, drains, rebalancing and dry runs.

#include "agent/api/listing.h"
#include "agent/api/routes/routes.h"
#include "agent/api/types/receipts.h"
#include "agent/api/views/views.h"
#include "base/reflect.h"
#include "core/cluster/jobs/rebalance.h"
#include "core/cluster/nodes/drains.h"
#include "core/cluster/nodes/taints.h"
#include "io/os/system.h"

namespace drover::api {
namespace {

using namespace cluster;

template <class T>
Result<T> read_at(const Json& body, std::string_view key, T value = {}) {
  if (const Status read = reflect::read<reflect::Keys::kNomad>(at(body, key), value); !read)
    return reflect::under(key, read.error());
  return value;
}

Status change_taints(Call& call) {
  const Json body = TRY(call.body());
  const auto add = TRY(read_at<std::vector<model::Taint>>(body, "Add"));
  const auto remove = TRY(read_at<Strings>(body, "Remove"));
  if (add.empty() && remove.empty()) return invalid("give taints to Add, or keys to Remove");
  TRY(cluster::change_taints(call.cluster(), TRY(call.subject_id()), add, remove, os::wall_time()));
  return acknowledge_node_change(call);
}

Status drain_node(Call& call) {
  const Json body = TRY(call.body());
  const Uuid node = TRY(call.subject_id());
  const auto meta = TRY(read_at<StringMap>(body, "Meta"));
  if (!call.access().allows(model::Domain::kNode, "", "write")) {
    // The caller is the node itself, which may not undo or change what an operator has ordered.
    if (at(body, "DrainSpec").is_null()) return denied();
    const Ref<NodeRecord> record = call.state().node(node);
    if (record != nullptr && record->is_draining()) return acknowledge_node_change(call);
  }
  if (at(body, "DrainSpec").is_null()) {
    TRY(cluster::cancel_drain(call.cluster(), node, flag_at(body, "MarkEligible"), meta,
                              os::wall_time()));
  } else {
    DrainSpec spec = TRY(read_at(body, "DrainSpec", DrainSpec{.deadline = 0s}));
    spec.meta = meta;
    spec.is_nodes_own = call.is_nodes_own();
    TRY(cluster::drain_node(call.cluster(), node, spec, os::wall_time()));
  }
  return acknowledge_node_change(call);
}

Status rebalance_job(Call& call) {
  call.agent().forecaster.run(
      [copy = call.cluster().copy(os::wall_time()), key = call.job_key()] {
        cluster::Cluster cluster = copy();
        return cluster::choose_rebalance(cluster, key, os::wall_time());
      },
      [self = call.shared_from_this()](const Result<cluster::Moves>& moves) {
        self->reply_if_healthy(self->health().and_then([&]() -> Result<std::string> {
          const std::size_t count = TRY(cluster::begin_rebalance(self->cluster(), self->job_key(),
                                                                 TRY(moves), os::wall_time()));
          return json_text(types::RebalanceReceipt{count, self->state().counters().index});
        }));
      });
  return {};
}

Status list_zones(Call& call) {
  return call.query(Topic::kNodes, [&call](JsonWriter& out) {
    write_json(out, zones_view(call.cluster()));
    return Status();
  });
}

Status add_zones(const State& state, const Strings& names, std::set<Uuid>& nodes) {
  const std::set<std::string> zones(names.begin(), names.end());
  for (const std::string& zone : zones) {
    if (!state.zones().by_name.contains(zone))
      return not_found("zone {} not found.{}", quote(zone),
                       did_you_mean(zone, keys_of(state.zones().by_name)));
  }
  for (const Ref<NodeRecord>& record :
       zones.empty() ? Refs<NodeRecord>{} : nodes_with_prefix(state, "")) {
    if (zones.contains(record->node.zone())) nodes.insert(record->node.id);
  }
  return {};
}

Result<forecast::WhatIf> what_if_in(const Call& call) {
  const Json body = TRY(call.body());
  forecast::WhatIf what_if{.drain_spec = TRY(read_at<DrainSpec>(body, "DrainSpec"))};
  TRY(add_zones(call.state(), TRY(read_at<Strings>(body, "FailZones")), what_if.fail));
  for (const Uuid node : TRY(find_nodes(call.state(), TRY(read_at<Strings>(body, "FailNodes")))))
    what_if.fail.insert(node);
  what_if.drain = TRY(find_nodes(call.state(), TRY(read_at<Strings>(body, "Drain"))));
  for (const std::string& job : TRY(read_at<Strings>(body, "Rebalance")))
    what_if.rebalance.push_back({call.namespace_name(), job});
  if (what_if.fail.empty() && what_if.drain.empty() && what_if.rebalance.empty())
    return invalid("give FailZones, FailNodes, Drain or Rebalance");
  return what_if;
}

// Only pointers are copied on the loop's thread.
Status simulate(Call& call) {
  TRY(check_not_held(call));
  forecast::WhatIf what_if = TRY(what_if_in(call));
  forecast::Snapshot snapshot{call.state().counters(), call.state().records(),
                              call.cluster().config(), os::wall_time()};
  call.reply_apart([snapshot = std::move(snapshot), what_if = std::move(what_if)] {
    return forecast::predict(snapshot, what_if)
        .map(forecast_view)
        .map([](const types::Forecast& view) { return json_text(view); });
  });
  return {};
}

bool reads_all_jobs(const Call& call) {
  return std::ranges::all_of(
      call.state().scopes(ScopeKind::kNamespace),
      [&](const Ref<Scope>& scope) { return call.may("read-job", scope->name); });
}

}  // namespace

Routes disruption_routes() {
  using namespace needs;
  using enum Verb;
  return {{kWrite, "/v1/node/*/taints", change_taints, of_nodes("write")},
          {kWrite, "/v1/node/*/drain", drain_node, of_nodes("write").or_else(is_about_itself)},
          {kWrite, "/v1/job/*/rebalance", rebalance_job, in_namespace("submit-job")},
          {kRead, "/v1/zones", list_zones, of_nodes("read"), Target::kLeader},
          {kQuestion, "/v1/simulate", simulate, of_nodes("read").and_also(reads_all_jobs)}};
}

}  // namespace drover::api
