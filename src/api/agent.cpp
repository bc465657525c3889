// Routes about the agent and the cluster as a whole.

#include "api/listing.h"
#include "api/routes.h"
#include "os/system.h"

namespace drover::api {
namespace {

Status reply_with(Call& call, const Json& json) {
  call.set_header("X-Nomad-LastContact", "0");
  call.set_header("X-Nomad-KnownLeader", "true");
  call.reply_durably(to_text(json));
  return {};
}

// A lone server leads, and its only port is the one for HTTP.
std::string leader_address(const Identity& self) {
  return fmt::format("{}:{}", contains(self.address, ":") ? "[" + self.address + "]" : self.address,
                     self.port);
}

Json member(const Identity& self) {
  return {{"Name", self.name + "." + self.region},
          {"Addr", self.address},
          {"Port", self.port},
          {"Status", "alive"},
          {"Tags",
           {{"role", "nomad"},
            {"region", self.region},
            {"dc", self.datacenter},
            {"build", DROVER_NOMAD_VERSION},
            {"drover", DROVER_VERSION},
            {"port", std::to_string(self.port)}}}};
}

Status read_self(Call& call) {
  const Identity& self = call.agent().identity;
  const client::Client* client = call.agent().client;
  JsonObject stats{{"nomad", {{"leader", "true"}, {"server", "true"}}}};
  if (client != nullptr) stats["client"] = JsonObject{{"node_id", client->node().id.text()}};
  const Json config{
      {"NodeName", self.name},
      {"Region", self.region},
      {"Datacenter", self.datacenter},
      {"Version",
       {{"Version", DROVER_NOMAD_VERSION}, {"VersionMetadata", "drover." DROVER_VERSION}}},
      {"UI", JsonObject{{"Enabled", false}}}};
  return reply_with(call,
                    {{"config", config}, {"member", member(self)}, {"stats", std::move(stats)}});
}

Status read_members(Call& call) {
  const Identity& self = call.agent().identity;
  return reply_with(call, {{"ServerName", self.name},
                           {"ServerRegion", self.region},
                           {"ServerDC", self.datacenter},
                           {"Members", JsonArray(1, member(self))}});
}

// An agent that cannot store its state answers no route at all, so to get here is to be well.
Status read_health(Call& call) {
  const Json well{{"ok", true}, {"message", "ok"}};
  JsonObject health{{"server", well}};
  if (call.agent().client != nullptr) health["client"] = well;
  return reply_with(call, health);
}

Status read_leader(Call& call) {
  return reply_with(call, leader_address(call.agent().identity).c_str());
}
Status read_peers(Call& call) {
  return reply_with(call, JsonArray(1, leader_address(call.agent().identity).c_str()));
}
Status read_regions(Call& call) {
  return reply_with(call, JsonArray(1, call.agent().identity.region.c_str()));
}
Status read_namespaces(Call& call) {
  return reply_with(
      call, JsonArray(1, {{"Name", "default"}, {"Description", "Default shared namespace"}}));
}

Status search(Call& call) {
  constexpr std::size_t kMostMatches = 20;
  const Json body = TRY(call.body());
  const std::string prefix = text_at(body, "Prefix");
  const std::string context = text_at(body, "Context");
  JsonObject matches;
  JsonObject truncations;
  const auto add = [&](std::string_view kind, const auto& records, auto id_of) {
    if (context != "all" && context != kind) return;
    JsonArray ids;
    for (std::size_t i = 0; i < std::min(records.size(), kMostMatches); ++i)
      ids.emplace_back(id_of(*records[i]));
    matches[kind] = std::move(ids);
    truncations[kind] = records.size() > kMostMatches;
  };
  const auto own_id = [](const auto& record) { return record.id.text(); };
  add("jobs", jobs_with_prefix(call.state(), call.namespace_name(), prefix),
      [](const auto& job) { return job.key.id; });
  add("allocs", allocs_with_prefix(call.state(), prefix), own_id);
  add("evals", evals_with_prefix(call.state(), prefix), own_id);
  add("nodes", nodes_with_prefix(call.state(), prefix),
      [](const auto& record) { return record.node.id.text(); });
  if (matches.empty())
    return invalid("the search context {} is not supported: use all, jobs, allocs, evals or nodes",
                   quote(context));
  return reply_with(call,
                    {{"Matches", std::move(matches)}, {"Truncations", std::move(truncations)}});
}

Status collect_garbage(Call& call) {
  call.cluster().collect_garbage(os::wall_time());
  call.reply_durably("");
  return {};
}

// Summaries are derived, so they cannot have drifted.
Status reconcile_summaries(Call& call) {
  call.reply_durably("");
  return {};
}

}  // namespace

Routes agent_routes() {
  using enum Verb;
  return {{kRead, "/v1/agent/self", read_self},
          {kRead, "/v1/agent/members", read_members},
          {kRead, "/v1/agent/health", read_health},
          {kRead, "/v1/status/leader", read_leader},
          {kRead, "/v1/status/peers", read_peers},
          {kRead, "/v1/regions", read_regions},
          {kRead, "/v1/namespaces", read_namespaces},
          {kWrite, "/v1/search", search},
          {kWrite, "/v1/system/gc", collect_garbage},
          {kWrite, "/v1/system/reconcile/summaries", reconcile_summaries}};
}

}  // namespace drover::api
