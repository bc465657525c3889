// Routes about the agent that is asked.

#include "agent/api/routes.h"

namespace drover::api {
namespace {

Status read_self(Call& call) {
  const Agent& agent = call.agent();
  const Identity& self = agent.identity;
  JsonObject stats;
  if (agent.server != nullptr) {
    stats["nomad"] = JsonObject{{"leader", agent.server->health() ? "true" : "false"},
                                {"leader_addr", agent.server->addresses().leader},
                                {"server", "true"}};
  }
  if (agent.client != nullptr)
    stats["client"] = JsonObject{{"node_id", agent.client->node().id.text()}};
  const Json config{
      {"NodeName", self.name},
      {"Region", self.region},
      {"Datacenter", self.datacenter},
      {"Version",
       {{"Version", DROVER_NOMAD_VERSION}, {"VersionMetadata", "drover." DROVER_VERSION}}},
      {"ACL", JsonObject{{"Enabled", agent.has_acls()}}},
      {"UI", JsonObject{{"Enabled", agent.serves_page}}}};
  return reply_unindexed(
      call,
      {{"config", config},
       {"member", agent.server == nullptr ? Json(JsonObject{}) : member_json(agent.server->self())},
       {"stats", std::move(stats)}});
}

// A follower is well if it can pass requests on.
Status health_of(const server::Server& server) {
  if (server.health() || server.ensemble() == nullptr) return server.health();
  return server.ensemble()->relay_to_leader().map([](const net::Relay*) {});
}

Status read_health(Call& call) {
  const Agent& agent = call.agent();
  JsonObject health;
  int code = 200;
  const auto add = [&](std::string_view part, const Status& status) {
    health[part] = {{"ok", status.has_value()},
                    {"message", status ? "ok" : status.error().message}};
    if (!status) code = 503;
  };
  if (agent.server != nullptr) add("server", health_of(*agent.server));
  if (agent.client != nullptr)
    add("client", agent.client->storable().and_then([&] {
      return agent.client->relay_to_server().map([](const net::Relay*) {});
    }));
  call.reply(to_text(health), code);
  return {};
}

}  // namespace

Status reply_unindexed(Call& call, const Json& json) {
  call.set_header("X-Nomad-Index", "0");
  call.set_header("X-Nomad-LastContact", "0");
  call.set_header("X-Nomad-KnownLeader", "true");
  call.reply(to_text(json));
  return {};
}

Routes agent_routes() {
  using namespace needs;
  return {{Verb::kRead, "/v1/agent/self", read_self, of_agents("read"), Target::kAgent},
          {Verb::kRead, "/v1/agent/health", read_health, kNothing, Target::kAgent}};
}

}  // namespace drover::api
