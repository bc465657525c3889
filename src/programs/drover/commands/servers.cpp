// Commands about the servers.

#include "agent/api/types/agents.h"
#include "programs/cli/output.h"
#include "programs/cli/session.h"
#include "programs/cli/tables.h"

namespace drover::cli {
namespace {

ExitCode members(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const Json reply = TRY(session.get("agent/members"));
  if (invocation.on("json")) return print_json(at(reply, "Members"));
  const std::string leader = TRY(session.get<std::string>("status/leader"));
  Rows rows{{"Name", "Address", "Port", "Status", "Leader", "Build", "Datacenter", "Region"}};
  for (const types::Member& member : from_json<types::Members>(reply).Members) {
    const types::MemberTags& tags = member.Tags;
    const bool leads = leader == net::Endpoint{member.Addr, member.Port}.text();
    rows.push_back({cell(member.Name), member.Addr, cell(member.Port), member.Status,
                    leads ? "true" : "false", tags.drover, tags.dc, tags.region});
  }
  print_table("", rows);
  return 0;
}

ExitCode force_leave(const Invocation& invocation) {
  TRY(TRY(Session::open(invocation))
          .put("agent/force-leave", JsonObject{}, {{"node", invocation.argument(0)}}));
  print("The server {} is no longer listed\n", quote(invocation.argument(0)));
  return 0;
}

ExitCode list_peers(const Invocation& invocation) {
  const Json reply = TRY(TRY(Session::open(invocation)).get("operator/raft/configuration"));
  if (invocation.on("json")) return print_json(reply);
  Rows rows{{"Node", "ID", "Address", "State", "Voter", "Store"}};
  for (const types::RaftServer& server : from_json<types::RaftConfiguration>(reply).Servers) {
    rows.push_back({cell(server.Node), cell(server.ID), server.Address,
                    server.Leader ? "leader" : "follower", cell(server.Voter),
                    server.RaftProtocol});
  }
  print_table("", rows);
  return 0;
}

}  // namespace

Commands server_commands() {
  return {{"server members",
           "",
           "List the servers, with those that have failed",
           "",
           {json_flag(), verbose_flag()},
           members},
          {"server force-leave",
           "NAME",
           "Take a server that has failed off the list",
           "It joins again if it is started.",
           {},
           force_leave},
          {"operator raft list-peers",
           "",
           "List the servers that are alive, and say which leads",
           "The quorum itself is etcd's: see `etcdctl member list`.",
           {json_flag(), {"stale", "", "Any server answers in any case."}},
           list_peers}};
}

}  // namespace drover::cli
