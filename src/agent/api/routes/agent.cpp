// Routes about the agent that is asked.

#include "agent/api/routes/routes.h"

namespace drover::api {
namespace {

Status read_self(Call& call) {
  const Agent& agent = call.agent();
  const Identity& self = agent.identity;
  types::AgentSelf view{
      .config = {.NodeName = self.name,
                 .Region = self.region,
                 .Datacenter = self.datacenter,
                 .BindAddr = self.bind_address,
                 .DataDir = self.data_dir,
                 .Version = {DROVER_NOMAD_VERSION, "drover." DROVER_VERSION},
                 .ACL = {agent.has_acls()},
                 .UI = {agent.serves_page}},
      .member = {agent.server == nullptr ? "{}" : json_text(member_view(agent.server->self()))}};
  if (agent.server != nullptr)
    view.stats.nomad = types::ServerStats{.leader = agent.server->health() ? "true" : "false",
                                          .leader_addr = agent.server->addresses().leader,
                                          .server = "true"};
  if (agent.client != nullptr)
    view.stats.client = types::ClientStats{agent.client->node().id.text()};
  return reply_unindexed(call, json_text(view));
}

// A follower is healthy if it can forward requests to the leader.
Status health_of(const server::Server& server) {
  if (server.health() || server.ensemble() == nullptr) return server.health();
  return server.ensemble()->relay_to_leader().map([](const net::Relay*) {});
}

Status read_health(Call& call) {
  const Agent& agent = call.agent();
  int code = 200;
  const auto judge = [&](const Status& status) {
    if (!status) code = 503;
    return types::PartHealth{status.has_value(), status ? "ok" : status.error().message};
  };
  types::AgentHealth view;
  if (agent.server != nullptr) view.server = judge(health_of(*agent.server));
  if (agent.client != nullptr)
    view.client = judge(agent.client->storable().and_then(
        [&] { return agent.client->relay_to_server().map([](const net::Relay*) {}); }));
  call.reply(json_text(view), code);
  return {};
}

}  // namespace

Status reply_unindexed(Call& call, std::string json) {
  call.set_header("X-Nomad-Index", "0");
  call.set_header("X-Nomad-LastContact", "0");
  call.set_header("X-Nomad-KnownLeader", "true");
  call.reply(std::move(json));
  return {};
}

Routes agent_routes() {
  using namespace needs;
  return {{Verb::kRead, "/v1/agent/self", read_self, of_agents("read"), Target::kAgent},
          {Verb::kRead, "/v1/agent/health", read_health, kNothing, Target::kAgent}};
}

}  // namespace drover::api
