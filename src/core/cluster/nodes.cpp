// Nodes' coming and going.

#include <utility>

#include "base/ordering.h"
#include "base/probe.h"
#include "core/cluster/cluster.h"

namespace drover::cluster {
namespace {

constexpr std::size_t kNodeEventsKept = 10;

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

}  // namespace

// A node needs a token or a certificate once. From then on its own secret is enough.
Result<Pins> Cluster::pins_for(const model::Node& node, const NodeCredentials& credentials,
                               Instant now) const {
  if (const Ref<NodeRecord> known = state_.node(node.id); known != nullptr && !known->purged) {
    if (known->secret_digest == credentials.secret_digest) return known->pins;
    return fail(Error::Code::kForbidden,
                "node secret ID does not match: {0} belongs to {1}. If that node is gone, run "
                "`drover node purge {0}`",
                node.id.text(), quote(known->node.name));
  }
  if (!config_.has_acls || credentials.is_vouched_for) return Pins{};
  const Ref<Token> token = state_.token_with_digest(credentials.join_token_digest);
  if (token != nullptr && token->type == TokenType::kJoin && !token->has_expired(now) &&
      !(is_held() && would_come_back(*state_.restoration(), *token)))
    return Pins{token->pins.name, token->pins.node_pool, token->accessor};
  return fail(Error::Code::kForbidden,
              "a new node needs a client certificate, or a join token that has not expired: see "
              "`drover node intro create`");
}

Status Cluster::admits(const model::Node& node, const NodeCredentials& credentials,
                       Instant now) const {
  TRY(model::check_node(node));
  return check_pins(node, TRY(pins_for(node, credentials, now)));
}

Result<NodeRecord> Cluster::visible_node(Uuid id) const {
  const Ref<NodeRecord> record = state_.node(id);
  if (record == nullptr || record->purged) return not_found("node not found");
  return *record;
}

void Cluster::put_node(NodeRecord record, std::string event) {
  keep_latest(record.events, kNodeEventsKept, {state_.now(), std::move(event)});
  const Ref<NodeRecord> before = state_.node(record.node.id);
  follow_condition(record, before == nullptr || before->purged ? nullptr : &before->node);
  const Ref<NodeRecord> after = state_.put(std::move(record));
  if (after->down_since || after->is_draining()) to_review_.insert(after->node.id);
  if (after->down_since) withdraw_services(*after);
  for (const Alloc* tenant : state_.sites().of(after->node.id).tenants)
    mark(tenant->slot.job, after->is_draining() ? "node-drain" : "node-update");
  nodes_changed_ = true;
}

// silence: instances leave the catalog when the silence counts as evidence, and so stay while the
// zone brake holds. Those of a restored state have no evidence behind them. The node tells of them
// again when it returns.
void Cluster::withdraw_services(const NodeRecord& down) {
  for (const Ref<Alloc>& old :
       down.has_had_its_turn() || is_held() ? state_.allocs_on(down.node.id) : Refs<Alloc>{}) {
    if (!old->is_listed()) continue;
    Alloc alloc = *old;
    alloc.services.clear();
    state_.put(std::move(alloc));
  }
}

void Cluster::set_unknown(Uuid node, std::optional<Instant> since) {
  for (const Ref<Alloc>& old : state_.allocs_on(node)) {
    if (old->ended()) continue;
    Alloc alloc = *old;
    probe<"a node returns before its allocation is lost">(!since);
    alloc.unknown_since = since;
    if (!since && !alloc.trial.is_healthy) alloc.trial.since = state_.now();
    note_member_change(*old, alloc);
    mark(state_.put(std::move(alloc))->slot.job, "node-update");
  }
}

void Cluster::node_connected(NodeHello hello, Instant now) {
  auto& [node, credentials, reports] = hello;
  state_.begin_step(now);
  const Uuid id = node.id;
  const Ref<NodeRecord> known = state_.node(id);
  ensure_scope(ScopeKind::kNodePool, node.node_pool);
  if (known == nullptr || known->purged) {
    NodeRecord record{.node = node,
                      .secret_digest = credentials.secret_digest,
                      .pins = pins_for(node, credentials, now).value_or(Pins{})};
    probe<"a purged node joins again">(known != nullptr);
    if (known != nullptr) record.serial = known->serial;
    put_node(std::move(record), "Node registered");
  } else if (known->down_since) {
    NodeRecord record = *known;
    record.node = std::move(node);
    record.down_since.reset();
    put_node(std::move(record), "Node reregistered by heartbeat");
    set_unknown(id, std::nullopt);
  } else {
    describe_node(std::move(node));
  }
  subscriptions_.forget(id);
  if (!is_held()) {  // During a hold its word is taken, and it is told nothing.
    state_.set_connected(id, true);
    to_tell_[id].clear();  // Even empty orders are sent: the node waits for them.
  }

  std::set<Uuid> present;
  for (const model::Report& report : reports) {
    present.insert(report.id);
    apply_report(id, report);
  }
  forget_unknown(id, present);
  for (const Ref<Alloc>& alloc : state_.allocs_on(id)) {
    if (alloc->ended()) continue;
    // A node stores a start before it makes it, so its store is gone. Anything less than a start,
    // it may have reported while it could not store.
    if (alloc->has_started() && !present.contains(alloc->id)) {
      probe<"a node has forgotten an allocation">();
      end(*alloc, model::Outcome::kLost, model::Mishap::kNodeForgot);
    } else {
      tell(id, alloc->id, Word::kAssign);
    }
  }
}

Status Cluster::node_changed(model::Node node, Instant now) {
  TRY(model::check_node(node));
  TRY(check_pins(node, state_.node(node.id)->pins));
  state_.begin_step(now);
  describe_node(std::move(node));
  return {};
}

void Cluster::describe_node(model::Node node) {
  NodeRecord record = *state_.node(node.id);
  if (record.node == node) return;
  ensure_scope(ScopeKind::kNodePool, node.node_pool);
  std::string event = "Node re-registered";
  if (record.node.attributes == node.attributes && record.node.meta != node.meta)
    event = "Node meta changed";
  if (record.node.conditions != node.conditions) event = describe(node.conditions);
  record.node = std::move(node);
  put_node(std::move(record), std::move(event));
}

void Cluster::node_disconnected(Uuid node) {
  if (state_.sites().find(node)) state_.set_connected(node, false);
  to_tell_.erase(node);
  subscriptions_.forget(node);
}

void Cluster::node_down(Uuid node, Instant now) {
  state_.begin_step(now);
  Result<NodeRecord> record = visible_node(node);
  if (!record || record->down_since) return;
  node_disconnected(node);
  forget_unknown(node);
  record->down_since = now;
  put_node(*std::move(record), "Node heartbeat missed");
  set_unknown(node, now);
}

Status Cluster::set_eligibility(Uuid node, bool eligible, Instant now) {
  state_.begin_step(now);
  NodeRecord record = TRY(visible_node(node));
  if (eligible) TRY(check_may_reopen(record));
  if (eligible && record.is_draining())
    return invalid("can not set node's scheduling eligibility to eligible while it is draining");

  const bool takes_over =
      record.termination && std::exchange(record.termination->has_cordoned, false);
  if (std::exchange(record.eligible, eligible) == eligible && !takes_over) return {};
  put_node(std::move(record),
           fmt::format("Node marked as {}eligible for scheduling", eligible ? "" : "in"));
  return {};
}

Status Cluster::purge_node(Uuid node, Instant now) {
  state_.begin_step(now);
  NodeRecord record = TRY(visible_node(node));
  node_disconnected(node);
  record.purged = true;
  put_node(std::move(record), "Node purged");
  for (const Ref<Alloc>& alloc : state_.allocs_on(node)) {
    if (!alloc->ended()) end(*alloc, model::Outcome::kLost, model::Mishap::kNodePurged);
  }
  return {};
}

}  // namespace drover::cluster
