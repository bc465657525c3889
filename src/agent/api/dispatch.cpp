// The leader decides who may do what. Another agent forwards a request to the leader or, if it can
// answer the request itself, first asks the leader to authorize it.

#include "agent/api/dispatch.h"

#include "io/os/system.h"

namespace drover::api {
namespace {

// Long enough for another server to take over.
constexpr Duration kLongestWaitForLeader = 5s;
constexpr Duration kBetweenLooks = 50ms;

Status check_region(const Call& call) {
  const std::string region = call.parameter("region", "global");
  if (region == "global" || region == call.agent().identity.region) return {};
  return invalid("No path to region {}", quote(region));
}

bool leads(const Agent& agent) { return agent.server != nullptr && agent.server->health(); }

// The node that must answer. Empty if only the state can tell, and `uses_state` is false.
Result<Uuid> node_asked_for(const Call& call, bool uses_state) {
  const Agent& agent = call.agent();
  if (call.route().target == Target::kAllocsNode) {
    const Uuid id = TRY(call.subject_id());
    if (agent.client != nullptr && agent.client->find(id) != nullptr)
      return agent.client->node().id;
    if (!uses_state) return Uuid{};
    const auto alloc = call.state().alloc(id);
    if (alloc == nullptr) return not_found("Unknown allocation {}", quote(call.subject()));
    return alloc->node;
  }
  const std::string named = call.parameter("node_id", text_at(TRY(call.body()), "NodeID"));
  if (const std::optional<Uuid> id = Uuid::parse(named)) return *id;
  if (!named.empty()) return invalid("the node id {} is not a UUID", quote(named));
  if (agent.client == nullptr) return invalid("this agent is not a client: give a node_id");
  return agent.client->node().id;
}

bool is_own(const Agent& agent, Uuid node) {
  return agent.client != nullptr && node == agent.client->node().id;
}

void settle(Call& call, const Status& status) {
  if (status) return;
  // A refusal may rest on state too, as "job not found" does after a purge.
  if (leads(call.agent())) {
    call.reply_durably(Failure(status.error()));
  } else {
    call.refuse(status.error());
  }
}

// A node knows no policies, so the leader tells it which namespaces the caller may read.
void consent(Call& call) {
  std::set<std::string> names;
  const cluster::Sites& sites = call.state().sites();
  if (call.route().target == Target::kAgent && sites.find(call.sender().node)) {
    for (const model::Alloc* tenant : sites.of(call.sender().node).tenants)
      names.insert(call.state().job(tenant->slot.job)->key.namespace_);
  }
  std::erase_if(names, [&](const std::string& name) { return !call.may("read-job", name); });
  call.set_header(kReadableHeader, join({names.begin(), names.end()}, ","));
  call.reply_durably("", 204);
}

// The relay to the node that must answer, or null if that is this agent's own node.
Result<net::Relay*> relay_for(const Call& call) {
  const Uuid node = TRY(node_asked_for(call, true));
  if (is_own(call.agent(), node)) return nullptr;
  return call.server().relay_to(node);
}

Status pass_to_node(Call& call) {
  net::Relay* relay = TRY(relay_for(call));
  call.watch_rights();
  if (relay == nullptr) return call.route().handler(call);
  call.forward_to_node(*relay);
  return {};
}

// Requires: the call is authorized.
Status carry_out(Call& call) {
  const Agent& agent = call.agent();
  const Route& route = call.route();
  if (route.changes() && agent.audit != nullptr) TRY(agent.audit->check());
  if (route.changes() && route.is_for_a_node()) {
    if (!call.is_for_vetting()) TRY(relay_for(call));
    // The node's answer is not audited, so the audit line must be on disk before the node acts.
    call.audit(std::nullopt,
               [self = call.shared_from_this(), led = leads(agent)](const Status& logged) {
                 Status status = logged.and_then([&] { return led ? self->health() : Status(); });
                 if (status && self->is_for_vetting()) consent(*self);
                 if (status && !self->is_for_vetting()) status = pass_to_node(*self);
                 settle(*self, status);
               });
  } else if (call.is_for_vetting()) {
    consent(call);
  } else if (route.is_for_a_node()) {
    return pass_to_node(call);
  } else if (route.changes() && !call.queue_write()) {
    call.exchange().reply(net::try_again(
        429, "too many writes are waiting to be stored: see limits.max_queued_writes"));
  } else {
    return route.handler(call);
  }
  return {};
}

Result<bool> answers_itself(const Call& call) {
  const Agent& agent = call.agent();
  switch (call.route().target) {
    case Target::kAgent: return true;
    case Target::kAnyServer: return agent.server != nullptr;
    case Target::kServer:
    case Target::kLeader: return call.takes_stale() && call.health();
    case Target::kAllocsNode:
    case Target::kNamedNode: break;
  }
  return is_own(agent, TRY(node_asked_for(call, false)));
}

bool may_find_another_leader(const Agent& agent) {
  return agent.server == nullptr ? agent.client->knows_several_servers()
                                 : agent.server->ensemble() != nullptr;
}

void take_turn(const std::shared_ptr<Call>& call, Duration give_up_at);

Status await_leader(const std::shared_ptr<Call>& call, const Error& absence, Duration give_up_at) {
  if (!may_find_another_leader(call->agent())) return Failure(absence);
  if (os::time_since_boot() >= give_up_at) {
    call->exchange().reply(net::try_again(503, absence.message));
  } else {
    call->agent().loop.after(kBetweenLooks, [call, give_up_at] { take_turn(call, give_up_at); });
  }
  return {};
}

Status proceed(const std::shared_ptr<Call>& call, Duration give_up_at) {
  const Agent& agent = call->agent();
  const Route& route = call->route();
  TRY(check_region(*call));
  if (call->sender().kind == Sender::Kind::kLeader)
    return route.is_for_a_node() ? route.handler(*call)
                                 : invalid("a node cannot answer this route");
  if (leads(agent)) return call->authorize().and_then([&] { return carry_out(*call); });
  if (call->sender().kind == Sender::Kind::kAgent) {
    call->exchange().reply(net::try_again(503, agent.server->health().error().message));
    return {};
  }
  const bool is_local = TRY(answers_itself(*call));
  const Result<net::Relay*> leader = way_to_leader(agent);
  // A follower's copy may be stale, which is good enough to authorize a read, but not access to a
  // task.
  const bool needs_token =
      call->is_from_task() || (agent.has_acls() && route.need.kind != Permission::Kind::kNothing);
  const bool can_judge = !needs_token || (agent.server != nullptr && agent.server->readable() &&
                                          !route.is_for_a_node());
  if (is_local && can_judge) {
    const Status allowed = call->authorize();
    if (allowed || !leader) return allowed.and_then([&] { return carry_out(*call); });
  }
  if (!leader) return await_leader(call, leader.error(), give_up_at);
  if (is_local && !call->takes_stale()) {
    call->vet(**leader, [call] {
      if (call->route().is_for_a_node()) call->watch_rights();
      settle(*call, call->route().handler(*call));
    });
  } else {
    call->forward_to_leader(**leader);
  }
  return {};
}

void take_turn(const std::shared_ptr<Call>& call, Duration give_up_at) {
  call->agent().queue.enter([call, give_up_at] { settle(*call, proceed(call, give_up_at)); });
}

}  // namespace

void dispatch(const std::shared_ptr<Call>& call) {
  take_turn(call, os::time_since_boot() + kLongestWaitForLeader);
}

Result<net::Relay*> way_to_leader(const Agent& agent) {
  if (agent.server == nullptr) return agent.client->relay_to_server();
  if (agent.server->ensemble() != nullptr) return agent.server->ensemble()->relay_to_leader();
  return Failure(agent.server->health().error());
}

}  // namespace drover::api
