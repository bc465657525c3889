// Routes about the servers. A server answers from what etcd last told it.

#include <algorithm>

#include "agent/api/routes/routes.h"
#include "agent/api/views/views.h"
#include "base/digest.h"

namespace drover::api {
namespace {

using Member = server::Server::Member;

std::string full_name(const Member& member) { return member.name + "." + member.region; }

std::string id_of(const Member& member) {
  const std::string hex = digest("SHA256", member.address);
  return Uuid{*parse_integer<std::uint64_t>(hex.substr(0, 16), 16),
              *parse_integer<std::uint64_t>(hex.substr(16, 16), 16)}
      .text();
}

// silence: while etcd does not answer, it is unknown which servers are alive, so this fails.
Result<std::vector<Member>> members_of(const server::Server& server) {
  if (server.ensemble() != nullptr && !server.health()) TRY(server.ensemble()->standing().contact);
  return server.members();
}

Status read_members(Call& call) {
  const Identity& self = call.agent().identity;
  return reply_unindexed(
      call, json_text(types::Members{self.name, self.region, self.datacenter,
                                     views_of(TRY(members_of(call.server())), member_view)}));
}

Status read_leader(Call& call) {
  return reply_unindexed(call, json_text(call.server().addresses().leader));
}

Status read_peers(Call& call) {
  Strings addresses;
  for (const Member& member : TRY(members_of(call.server()))) {
    if (member.is_alive) addresses.emplace_back(member.address);
  }
  return reply_unindexed(call, json_text(addresses));
}

// Drover has no Raft of its own, only etcd's. A server counts as a voter if it could become the
// leader.
Status read_configuration(Call& call) {
  types::RaftConfiguration view;
  for (const Member& member : TRY(members_of(call.server()))) {
    if (!member.is_alive) continue;
    view.Servers.push_back(
        {.ID = id_of(member),
         .Node = full_name(member),
         .Address = member.address,
         .Leader = member.address == call.server().addresses().leader,
         .Voter = true,
         .RaftProtocol = call.server().ensemble() == nullptr ? "sqlite" : "etcd"});
  }
  return reply_unindexed(call, json_text(view));
}

Status force_leave(Call& call) {
  const std::string name = call.parameter("node");
  std::vector<Member> named = call.server().members();
  std::erase_if(named, [&](const Member& each) {
    return name != each.name && name != full_name(each) && name != each.address;
  });
  if (named.empty()) return not_found("no server has the name or address {}", quote(name));
  const auto failed = std::ranges::find(named, false, &Member::is_alive);
  if (failed == named.end())
    return invalid("the server {} is alive: stop it, and it leaves by itself", quote(name));
  call.agent().blocking_tasks.run(
      [settings = call.server().ensemble()->settings(), address = failed->address] {
        return store::etcd::dismiss(settings, address);
      },
      [self = call.shared_from_this()](const Status& status) {
        if (status) {
          self->reply("null");
        } else {
          self->refuse(status.error());
        }
      });
  return {};
}

Status read_regions(Call& call) {
  return reply_unindexed(call, json_text(Strings{call.agent().identity.region}));
}

}  // namespace

types::Member member_view(const Member& member) {
  const net::Endpoint rpc = net::parse_endpoint(member.address, 0).value_or(net::Endpoint{});
  return {.Name = full_name(member),
          .Addr = rpc.host,
          .Port = rpc.port,
          .Status = member.is_alive ? "alive" : "failed",
          .Tags = {.role = "nomad",
                   .id = id_of(member),
                   .region = member.region,
                   .dc = member.datacenter,
                   .build = DROVER_NOMAD_VERSION,
                   .drover = member.version,
                   .port = std::to_string(rpc.port)}};
}

Routes server_routes() {
  using namespace needs;
  using enum Verb;
  using enum Target;
  return {{kRead, "/v1/agent/members", read_members, of_nodes("read"), kAnyServer},
          {kWrite, "/v1/agent/force-leave", force_leave, of_agents("write")},
          {kRead, "/v1/operator/raft/configuration", read_configuration, kManagement, kAnyServer},
          {kRead, "/v1/status/leader", read_leader, kNothing, kAnyServer},
          {kRead, "/v1/status/peers", read_peers, kNothing, kAnyServer},
          {kRead, "/v1/regions", read_regions, kNothing, kAnyServer}};
}

}  // namespace drover::api
