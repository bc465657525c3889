// Routes about the agent that is asked, and about the servers.

#include "api/routes.h"

namespace drover::api {
namespace {

Status reply_with(Call& call, const Json& json) {
  call.set_header("X-Nomad-Index", "0");
  call.set_header("X-Nomad-LastContact", "0");
  call.set_header("X-Nomad-KnownLeader", "true");
  call.reply(to_text(json));
  return {};
}

Json member(const Identity& self) {
  return {{"Name", self.name + "." + self.region},
          {"Addr", self.rpc.host},
          {"Port", self.rpc.port},
          {"Status", "alive"},
          {"Tags",
           {{"role", "nomad"},
            {"region", self.region},
            {"dc", self.datacenter},
            {"build", DROVER_NOMAD_VERSION},
            {"drover", DROVER_VERSION},
            {"port", std::to_string(self.rpc.port)}}}};
}

Status read_self(Call& call) {
  const Agent& agent = call.agent();
  const Identity& self = agent.identity;
  JsonObject stats;
  if (agent.server != nullptr) stats["nomad"] = JsonObject{{"leader", "true"}, {"server", "true"}};
  if (agent.client != nullptr)
    stats["client"] = JsonObject{{"node_id", agent.client->node().id.text()}};
  const Json config{
      {"NodeName", self.name},
      {"Region", self.region},
      {"Datacenter", self.datacenter},
      {"Version",
       {{"Version", DROVER_NOMAD_VERSION}, {"VersionMetadata", "drover." DROVER_VERSION}}},
      {"UI", JsonObject{{"Enabled", false}}}};
  return reply_with(call, {{"config", config},
                           {"member", agent.server == nullptr ? Json(JsonObject{}) : member(self)},
                           {"stats", std::move(stats)}});
}

Status read_members(Call& call) {
  const Identity& self = call.agent().identity;
  return reply_with(call, {{"ServerName", self.name},
                           {"ServerRegion", self.region},
                           {"ServerDC", self.datacenter},
                           {"Members", JsonArray(1, member(self))}});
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
  if (agent.server != nullptr) add("server", agent.server->health());
  if (agent.client != nullptr)
    add("client", agent.client->storable().and_then([&] {
      return agent.client->relay_to_server().map([](const net::Relay*) {});
    }));
  net::Response response = call.response(to_text(health));
  response.status = code;
  call.exchange().reply(std::move(response));
  return {};
}

// A lone server leads.
Status read_leader(Call& call) {
  return reply_with(call, call.agent().identity.rpc.text().c_str());
}

Status read_peers(Call& call) {
  return reply_with(call, JsonArray(1, call.agent().identity.rpc.text().c_str()));
}

Status read_regions(Call& call) {
  return reply_with(call, JsonArray(1, call.agent().identity.region.c_str()));
}

}  // namespace

Routes agent_routes() {
  using enum Verb;
  return {{kRead, "/v1/agent/self", read_self, Target::kAgent},
          {kRead, "/v1/agent/health", read_health, Target::kAgent},
          {kRead, "/v1/agent/members", read_members},
          {kRead, "/v1/status/leader", read_leader},
          {kRead, "/v1/status/peers", read_peers},
          {kRead, "/v1/regions", read_regions}};
}

}  // namespace drover::api
