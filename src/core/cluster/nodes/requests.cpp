#include "core/cluster/nodes/requests.h"

#include "base/probe.h"
#include "core/cluster/allocs/ends.h"
#include "core/cluster/allocs/outbox.h"
#include "core/cluster/allocs/reports.h"
#include "core/cluster/catalog/queries.h"
#include "core/cluster/networks/peers.h"
#include "core/cluster/nodes/changes.h"
#include "core/cluster/nodes/terminations.h"
#include "core/cluster/restores/comparison.h"
#include "core/cluster/restores/hold.h"
#include "core/cluster/settings/requests.h"

namespace drover::cluster {
namespace {

std::string describe(const model::Conditions& conditions) {
  if (!conditions.unfit.empty()) return "Node is not ready: " + conditions.unfit;
  if (!conditions.notice_trouble.empty())
    return "Node cannot read its termination notices: " + conditions.notice_trouble;
  if (conditions.disk_pressure) return "Node is short of disk space";
  return conditions.memory_pressure ? "Node is short of memory" : "Node is well again";
}

Status check_pins(const model::Node& node, const Pins& pins) {
  if (!pins.name.empty() && pins.name != node.name)
    return fail(Error::Code::kForbidden, "its join token is for the name {}", quote(pins.name));
  if (pins.node_pool.empty() || pins.node_pool == node.node_pool) return {};
  return fail(Error::Code::kForbidden, "its join token is for the node pool {}",
              quote(pins.node_pool));
}

// A node needs a token or a certificate once. From then on its own secret is enough.
Result<Pins> pins_for(const Cluster& cluster, const model::Node& node,
                      const NodeCredentials& credentials, Instant now) {
  const State& state = cluster.state();
  if (const Ref<NodeRecord> known = state.node(node.id); known != nullptr && !known->purged) {
    if (known->secret_digest == credentials.secret_digest) return known->pins;
    return fail(Error::Code::kForbidden,
                "node secret ID does not match: {0} belongs to {1}. If that node is gone, run "
                "`drover node purge {0}`",
                node.id.text(), quote(known->node.name));
  }
  if (!cluster.config().has_acls || credentials.is_vouched_for) return Pins{};
  const Ref<Token> token = state.token_with_digest(credentials.join_token_digest);
  if (token != nullptr && token->type == TokenType::kJoin && !token->has_expired(now) &&
      !(state.is_held() && would_come_back(*state.restoration(), *token)))
    return Pins{token->pins.name, token->pins.node_pool, token->accessor};
  return fail(Error::Code::kForbidden,
              "a new node needs a client certificate, or a join token that has not expired: see "
              "`drover node intro create`");
}

void set_unknown(Cluster& cluster, Uuid node, std::optional<Instant> since) {
  for (const Ref<Alloc>& old : cluster.state().allocs_on(node)) {
    if (old->ended()) continue;
    Alloc alloc = *old;
    probe<"a node returns before its allocation is lost">(!since);
    alloc.unknown_since = since;
    if (!since && !alloc.trial.is_healthy) alloc.trial.since = cluster.now();
    cluster.put(std::move(alloc));
  }
}

void describe_node(Cluster& cluster, model::Node node) {
  NodeRecord record = *cluster.state().node(node.id);
  if (record.node == node) return;
  ensure_scope(cluster, ScopeKind::kNodePool, node.node_pool);
  std::string event = "Node re-registered";
  if (record.node.attributes == node.attributes && record.node.meta != node.meta)
    event = "Node meta changed";
  if (record.node.conditions != node.conditions)
    event = record.node.conditions.networks == node.conditions.networks ? describe(node.conditions)
                                                                        : "Node's networks changed";
  record.node = std::move(node);
  put_node(cluster, std::move(record), std::move(event));
}

}  // namespace

Status check_admission(const Cluster& cluster, const model::Node& node,
                       const NodeCredentials& credentials, Instant now) {
  TRY(model::check_node(node));
  return check_pins(node, TRY(pins_for(cluster, node, credentials, now)));
}

void node_connected(Cluster& cluster, NodeHello hello, Instant now) {
  const State& state = cluster.state();
  auto& [node, credentials, reports] = hello;
  cluster.begin_step(now);
  const Uuid id = node.id;
  const Ref<NodeRecord> known = state.node(id);
  node.cluster_subnet = subnet_for(cluster, node);
  ensure_scope(cluster, ScopeKind::kNodePool, node.node_pool);
  if (known == nullptr || known->purged) {
    NodeRecord record{.node = node,
                      .secret_digest = credentials.secret_digest,
                      .pins = pins_for(cluster, node, credentials, now).value_or(Pins{})};
    probe<"a purged node joins again">(known != nullptr);
    if (known != nullptr) record.serial = known->serial;
    put_node(cluster, std::move(record), "Node registered");
  } else if (known->down_since) {
    NodeRecord record = *known;
    record.node = std::move(node);
    record.down_since.reset();
    put_node(cluster, std::move(record), "Node reregistered by heartbeat");
    set_unknown(cluster, id, std::nullopt);
  } else {
    describe_node(cluster, std::move(node));
  }
  forget_queries(cluster, id);
  if (!state.is_held()) {  // During a hold the node's report is accepted, but it gets no orders.
    open_outbox(cluster, id);
    introduce_peers(cluster, id);
  }

  std::set<Uuid> present;
  for (const model::Report& report : reports) {
    present.insert(report.id);
    apply_report(cluster, id, report);
  }
  forget_unknown(cluster, id, present);
  for (const Ref<Alloc>& alloc : state.allocs_on(id)) {
    if (alloc->ended()) continue;
    // A node stores a start before it makes it, so a missing started allocation means that the
    // node's store is lost. An unstarted one may have been reported while the node could not store.
    if (alloc->has_started() && !present.contains(alloc->id)) {
      probe<"a node has forgotten an allocation">();
      end_alloc(cluster, *alloc, model::Outcome::kLost, model::Mishap::kNodeForgot);
    } else {
      tell(cluster, id, alloc->id, OrderKind::kAssign);
    }
  }
}

Status node_changed(Cluster& cluster, model::Node node, Instant now) {
  TRY(model::check_node(node));
  TRY(check_pins(node, cluster.state().node(node.id)->pins));
  cluster.begin_step(now);
  node.cluster_subnet = cluster.state().node(node.id)->node.cluster_subnet;
  describe_node(cluster, std::move(node));
  return {};
}

void node_disconnected(Cluster& cluster, Uuid node) {
  close_outbox(cluster, node);
  forget_queries(cluster, node);
}

void node_down(Cluster& cluster, Uuid node, Instant now) {
  cluster.begin_step(now);
  Result<NodeRecord> record = visible_node(cluster.state(), node);
  if (!record || record->down_since) return;
  node_disconnected(cluster, node);
  forget_unknown(cluster, node);
  record->down_since = now;
  put_node(cluster, *std::move(record), "Node heartbeat missed");
  set_unknown(cluster, node, now);
}

Status set_eligibility(Cluster& cluster, Uuid node, bool eligible, Instant now) {
  cluster.begin_step(now);
  NodeRecord record = TRY(visible_node(cluster.state(), node));
  if (eligible) TRY(check_may_reopen(record));
  if (eligible && record.is_draining())
    return invalid("can not set node's scheduling eligibility to eligible while it is draining");

  const bool takes_over =
      record.termination && std::exchange(record.termination->has_cordoned, false);
  if (std::exchange(record.eligible, eligible) == eligible && !takes_over) return {};
  put_node(cluster, std::move(record),
           fmt::format("Node marked as {}eligible for scheduling", eligible ? "" : "in"));
  return {};
}

Status purge_node(Cluster& cluster, Uuid node, Instant now) {
  const State& state = cluster.state();
  cluster.begin_step(now);
  NodeRecord record = TRY(visible_node(state, node));
  node_disconnected(cluster, node);
  record.purged = true;
  put_node(cluster, std::move(record), "Node purged");
  for (const Ref<Alloc>& alloc : state.allocs_on(node)) {
    if (!alloc->ended())
      end_alloc(cluster, *alloc, model::Outcome::kLost, model::Mishap::kNodePurged);
  }
  return {};
}

}  // namespace drover::cluster
