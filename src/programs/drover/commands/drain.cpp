// node drain, job rebalance and simulate.

#include <algorithm>
#include <array>
#include <thread>

#include "agent/api/types/receipts.h"
#include "programs/cli/output.h"
#include "programs/drover/moves.h"
#include "programs/drover/reports.h"

namespace drover::cli {
namespace {

constexpr Duration kLookEvery = 200ms;

ExitCode show_forecast(Session& session, const Json& what_if, const Invocation& invocation) {
  const Json forecast = TRY(session.put("simulate", what_if));
  if (invocation.on("json")) return print_json(forecast);
  print_forecast(from_json<types::Forecast>(forecast));
  return 0;
}

Result<Json> drain_spec(const Invocation& invocation) {
  if (std::ranges::count(std::array{invocation.given("deadline"), invocation.on("force"),
                                    invocation.on("no-deadline")},
                         true) > 1)
    return invalid("give only one of -deadline, -force and -no-deadline");
  Duration deadline = parse_duration(invocation.value("deadline", "1h")).value_or(0s);
  if (deadline <= 0s) return invalid("the flag -deadline takes a duration above zero, as in 10m");
  if (invocation.on("force")) deadline = -1s;
  if (invocation.on("no-deadline")) deadline = 0s;
  return Json{{"Deadline", deadline.count()}, {"IgnoreSystemJobs", invocation.on("ignore-system")}};
}

// Exits 1 if a drain is called off.
ExitCode monitor_drains(Session& session, MoveNarrator& narrator, Strings nodes) {
  int code = 0;
  for (; !nodes.empty(); std::this_thread::sleep_for(nodes.empty() ? 0s : kLookEvery)) {
    for (const std::string& id : std::exchange(nodes, {})) {
      const auto node = TRY(session.get<types::Node>("node/" + id));
      TRY(narrator.follow(
          TRY(session.get<std::vector<types::AllocationStub>>("node/" + id + "/allocations"))));
      if (node.Drain) {
        TRY(narrator.tell_obstacles("node", id));
        nodes.push_back(id);
        continue;
      }
      const bool is_complete = or_empty(node.LastDrain).Status == "complete";
      print("==> {} for node {} ({})\n", is_complete ? "Drain complete" : "No drain is under way",
            quote(id), node.Name);
      if (!is_complete) code = 1;
    }
  }
  return code;
}

ExitCode begin_drains(Session& session, const Strings& nodes, const JsonObject& meta,
                      const Invocation& invocation) {
  const Json spec = TRY(drain_spec(invocation));
  const Json what_if{{"Drain", JsonArray(nodes.begin(), nodes.end())}, {"DrainSpec", spec}};
  if (invocation.on("dry-run")) return show_forecast(session, what_if, invocation);
  // The warning is optional, because a forecast needs read-job in every namespace and a drain does
  // not.
  const auto forecast = session.put<types::Forecast>("simulate", what_if);
  if (forecast) warn_of_unplaced(*forecast);
  if (!forecast && forecast.error().code != Error::Code::kForbidden)
    return Failure(forecast.error());
  MoveNarrator narrator(session);
  // Make all the nodes ineligible first, so that no work moves to a node that is about to drain.
  for (const std::string& id : nodes) {
    if (nodes.size() > 1)
      TRY(session.put("node/" + id + "/eligibility", JsonObject{{"Eligibility", "ineligible"}}));
    if (!invocation.on("detach"))
      TRY(narrator.follow(
          TRY(session.get<std::vector<types::AllocationStub>>("node/" + id + "/allocations"))));
  }
  for (const std::string& id : nodes) {
    TRY(session.put("node/" + id + "/drain", {{"DrainSpec", spec}, {"Meta", meta}}));
    print("==> Node {} drain strategy set\n", quote(id));
  }
  return invocation.on("detach") ? 0 : monitor_drains(session, narrator, nodes);
}

ExitCode drain(const Invocation& invocation) {
  const bool begins = invocation.on("enable") || invocation.on("dry-run");
  if (std::ranges::count(std::array{begins, invocation.on("disable"), invocation.on("monitor")},
                         true) != 1)
    return invalid("give one of -enable, -disable, -monitor and -dry-run");
  if (invocation.on("self") != invocation.arguments().empty())
    return invalid("give either a NODE or -self");
  if (invocation.on("json") && !invocation.on("dry-run"))
    return invalid("-json goes only with -dry-run");
  for (const char* flag : {"deadline", "force", "no-deadline", "ignore-system"}) {
    if (!begins && invocation.given(flag))
      return invalid("-{} goes only with -enable or -dry-run", flag);
  }
  Session session = TRY(Session::open(invocation));
  Strings nodes;
  if (invocation.on("self")) nodes.push_back(TRY(session.own_node()));
  for (const std::string& prefix : invocation.arguments())
    nodes.push_back(TRY(session.find_node(prefix)));
  JsonObject meta;
  for (const auto& [key, value] : TRY(invocation.pairs("meta"))) meta[key] = value;
  if (invocation.given("m")) meta[begins ? "message" : "cancel_message"] = invocation.value("m");

  if (begins) return begin_drains(session, nodes, meta, invocation);
  MoveNarrator narrator(session);
  if (invocation.on("monitor")) return monitor_drains(session, narrator, nodes);
  for (const std::string& id : nodes) {
    TRY(session.put("node/" + id + "/drain", {{"DrainSpec", nullptr},
                                              {"MarkEligible", !invocation.on("keep-ineligible")},
                                              {"Meta", meta}}));
    print("Node {} drain strategy unset\n", quote(id));
  }
  return 0;
}

ExitCode simulate(const Invocation& invocation) {
  JsonObject what_if;
  for (const auto& [flag, key] :
       {std::pair("fail-zone", "FailZones"), {"fail-node", "FailNodes"}, {"drain", "Drain"}}) {
    const Strings values = invocation.values(flag);
    if (!values.empty()) what_if[key] = JsonArray(values.begin(), values.end());
  }
  if (what_if.empty()) return invalid("give -fail-zone, -fail-node or -drain");
  Session session = TRY(Session::open(invocation));
  return show_forecast(session, what_if, invocation);
}

ExitCode rebalance(const Invocation& invocation) {
  if (invocation.on("json") && !invocation.on("dry-run"))
    return invalid("-json goes only with -dry-run");
  Session session = TRY(Session::open(invocation));
  const std::string id = TRY(session.find_job(invocation.argument(0)));
  if (invocation.on("dry-run"))
    return show_forecast(session, JsonObject{{"Rebalance", JsonArray(1, id.c_str())}}, invocation);
  MoveNarrator narrator(session);
  TRY(narrator.follow(
      TRY(session.get<std::vector<types::AllocationStub>>(job_path(id, "/allocations")))));
  const std::uint64_t moves =
      TRY(session.put<types::RebalanceReceipt>(job_path(id, "/rebalance"), JsonObject{})).Moves;
  print("==> Job {} {}\n", quote(id),
        moves == 0 ? "is as even as it can be"
                   : fmt::format("has {} to move", count_of(moves, "allocation")));
  if (moves == 0 || invocation.on("detach")) return 0;
  const auto is_moving = [](const types::AllocationStub& alloc) {
    return !has_ended(alloc) && alloc.DesiredTransition.Migrate;
  };
  for (;; std::this_thread::sleep_for(kLookEvery)) {
    const auto allocs =
        TRY(session.get<std::vector<types::AllocationStub>>(job_path(id, "/allocations")));
    TRY(narrator.follow(allocs));
    if (std::ranges::none_of(allocs, is_moving)) break;
    TRY(narrator.tell_obstacles("job", id));
  }
  print("==> Rebalance complete\n");
  return 0;
}

}  // namespace

Commands drain_commands() {
  const Flag dry_run{"dry-run", "", "Say what would happen, and change nothing."};
  const Flag detach{"detach", "", "Return at once."};
  return {
      {"node drain",
       "[NODE]...",
       "Move all work off nodes",
       "Services move first, as their migrate blocks and disruption budgets allow. Batch work "
       "may\nfinish, and system jobs stop last. Interrupting this command does not call the drain "
       "off.",
       {{"enable", "", "Begin, or change the drain under way."},
        {"disable", "", "Call it off."},
        {"monitor", "", "Only watch."},
        dry_run,
        {"deadline", "DURATION", "The node is empty by then, whatever the budgets. Default: 1h."},
        {"no-deadline", "", "Wait for as long as it takes."},
        {"force", "", "Stop everything now, each with its usual grace."},
        {"ignore-system", "", "Leave system jobs running."},
        {"keep-ineligible", "", "With -disable: the node still takes no new work."},
        {"m", "TEXT", "A message to store with the drain."},
        {"meta", "KEY=VALUE", "More to store with it. May repeat."},
        {"self", "", "The node of the agent that is asked."},
        {"yes", "", "There is no prompt in any case."},
        detach,
        json_flag(),
        verbose_flag()},
       drain},
      {"simulate",
       "",
       "Say what a failure or a drain would do, and change nothing",
       "It runs the real scheduler on a copy of the cluster. Each flag may repeat.",
       {{"fail-zone", "ZONE", "All its nodes go silent."},
        {"fail-node", "NODE", "It goes silent."},
        {"drain", "NODE", "It is drained, with a deadline of 1h."},
        json_flag()},
       simulate},
      {"job rebalance",
       "JOB",
       "Even a service out over the nodes and its spreads",
       "Moves keep to its migrate block and its disruption budget, as a drain's do.",
       {dry_run, detach, json_flag(), verbose_flag()},
       rebalance}};
}

}  // namespace drover::cli
