// node eligibility, taint, meta and purge.

#include "agent/api/types/agents.h"
#include "model/taint.h"
#include "programs/cli/output.h"
#include "programs/drover/reports.h"

namespace drover::cli {
namespace {

ExitCode set_eligibility(const Invocation& invocation) {
  if (invocation.on("enable") == invocation.on("disable"))
    return invalid("give either -enable or -disable");
  if (invocation.on("self") != invocation.arguments().empty())
    return invalid("give either a NODE or -self");
  Session session = TRY(Session::open(invocation));
  const std::string id =
      TRY(invocation.on("self") ? session.own_node() : session.find_node(invocation.argument(0)));
  const std::string eligibility = invocation.on("enable") ? "eligible" : "ineligible";
  TRY(session.put("node/" + id + "/eligibility", {{"NodeID", id}, {"Eligibility", eligibility}}));
  print("Node {} scheduling eligibility set: {} for scheduling\n", quote(id), eligibility);
  return 0;
}

ExitCode taint(const Invocation& invocation) {
  JsonArray add;
  JsonArray remove;
  for (const std::string& word : std::span(invocation.arguments()).subspan(1)) {
    if (word.ends_with('-')) {
      remove.emplace_back(word.substr(0, word.size() - 1));
      continue;
    }
    const model::Taint parsed = TRY(model::parse_taint(word));
    add.push_back({{"Key", parsed.key}, {"Value", parsed.value}, {"Effect", parsed.effect}});
  }
  Session session = TRY(Session::open(invocation));
  const std::string id = TRY(session.find_node(invocation.argument(0)));
  TRY(session.put("node/" + id + "/taints",
                  {{"Add", std::move(add)}, {"Remove", std::move(remove)}}));
  print("The taints of node {} are updated\n", quote(id));
  return 0;
}

ExitCode purge_node(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const std::string id = TRY(session.find_node(invocation.argument(0)));
  TRY(session.put("node/" + id + "/purge", JsonObject{}));
  print("Node {} is purged, and its allocations are lost\n", quote(id));
  return 0;
}

Result<StringMap> node_query(Session& session, const Invocation& invocation) {
  return StringMap{{"node_id", invocation.given("node-id")
                                   ? TRY(session.find_node(invocation.value("node-id")))
                                   : ""}};
}

ExitCode apply_meta(const Invocation& invocation) {
  JsonObject meta;
  for (const std::string& key : split(invocation.value("unset"), ",")) {
    if (!key.empty()) meta[key] = nullptr;
  }
  for (const std::string& pair : invocation.arguments()) {
    const std::size_t equals = pair.find('=');
    if (equals == std::string::npos) return invalid("write KEY=VALUE, not {}", quote(pair));
    meta[pair.substr(0, equals)] = pair.substr(equals + 1);
  }
  if (meta.empty()) return invalid("give a KEY=VALUE, or -unset");
  Session session = TRY(Session::open(invocation));
  TRY(session.put("client/metadata", JsonObject{{"Meta", std::move(meta)}},
                  TRY(node_query(session, invocation))));
  print("The node's meta is updated\n");
  return 0;
}

ExitCode read_meta(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const Json reply = TRY(session.get("client/metadata", TRY(node_query(session, invocation))));
  if (invocation.on("json")) return print_json(reply);
  const auto meta = from_json<types::NodeMeta>(reply);
  if (meta.Meta.empty()) print("The node has no meta\n");
  print_map("All Meta", meta.Meta);
  StringMap dynamic;
  for (const auto& [key, value] : meta.Dynamic) dynamic[key] = or_empty(value);
  print_map("Dynamic Meta", dynamic);
  print_map("Static Meta", meta.Static);
  return 0;
}

}  // namespace

Commands node_change_commands() {
  const Flag node{"node-id", "NODE", "Default: the node of the agent that is asked."};
  return {{"node eligibility",
           "[NODE]",
           "Let a node take new work, or not",
           "What already runs there stays.",
           {{"enable", "", "It takes new work."},
            {"disable", "", "It takes none."},
            {"self", "", "The node of the agent that is asked."}},
           set_eligibility},
          {"node taint",
           "NODE TAINT...",
           "Add or remove a node's taints",
           "Write KEY[=VALUE]:EFFECT to add one, and KEY- or KEY:EFFECT- to remove it. The effects "
           "are\nNoSchedule, PreferNoSchedule and NoExecute, which also evicts.",
           {},
           taint},
          {"node purge",
           "NODE",
           "Declare a node gone",
           "Its allocations are lost at once, and replaced. If its agent is alive after all, "
           "it\njoins again and stops them.",
           {},
           purge_node},
          {"node meta apply",
           "[KEY=VALUE]...",
           "Change a node's meta",
           "The node stores the change, which wins over its configuration.",
           {node, {"unset", "A,B", "Remove these keys."}},
           apply_meta},
          {"node meta read", "", "Show a node's meta", "", {node, json_flag()}, read_meta}};
}

}  // namespace drover::cli
