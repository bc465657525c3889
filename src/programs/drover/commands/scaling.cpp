// job scaling-events, and scaling policy list and info.
#include <algorithm>

#include "agent/api/types/jobs.h"
#include "programs/cli/output.h"
#include "programs/cli/session.h"
#include "programs/cli/tables.h"

namespace drover::cli {

namespace {

ExitCode list_scaling_events(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const auto status = TRY(session.get<types::ScaleStatus>(
      job_path(TRY(session.find_job(invocation.argument(0))), "/scale")));
  std::multimap<Instant, Strings, std::greater<>> by_time;
  for (const auto& [group, scale] : status.TaskGroups) {
    for (const types::ScaleEvent& event : scale.Events) {
      Strings row{group, event.Count ? cell(*event.Count) : "", cell(event.PreviousCount)};
      if (session.verbose())
        row.insert(row.end(), {cell(event.Error), event.Message, event.EvalID});
      row.push_back(format_time(event.Time));
      by_time.emplace(event.Time, std::move(row));
    }
  }
  Rows rows{{"Task Group", "Count", "PrevCount", "Date"}};
  if (session.verbose()) rows[0].insert(rows[0].end() - 1, {"Error", "Message", "Eval ID"});
  for (auto& [time, row] : by_time) rows.push_back(std::move(row));
  print_table("", by_time.empty() ? Rows{{"No events found"}} : rows);
  return 0;
}

std::string target_cell(StringMap target) {
  return fmt::format("Namespace:{},Job:{},Group:{}", target["Namespace"], target["Job"],
                     target["Group"]);
}

ExitCode list_scaling_policies(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const Json reply = TRY(session.get(
      "scaling/policies", {{"job", invocation.value("job")}, {"type", invocation.value("type")}}));
  if (invocation.on("json")) return print_json(reply);
  Rows rows{{"ID", "Enabled", "Type", "Target"}};
  for (const auto& policy : from_json<std::vector<types::ScalingPolicyStub>>(reply))
    rows.push_back({id_cell(policy.ID, session.verbose()), cell(policy.Enabled), policy.Type,
                    target_cell(policy.Target)});
  print_table("", rows.size() > 1 ? rows : Rows{{"No policies found"}});
  return 0;
}

ExitCode show_scaling_policy(const Invocation& invocation) {
  if (invocation.arguments().empty())
    return invocation.on("json") ? list_scaling_policies(invocation) : invalid("ID is missing");
  Session session = TRY(Session::open(invocation));
  const auto found = TRY(session.get<std::vector<types::ScalingPolicyStub>>(
      "scaling/policies", {{"prefix", invocation.argument(0)}}));
  if (found.size() != 1)
    return not_found("{} policies have an id that begins with {}", found.size(),
                     quote(invocation.argument(0)));
  const Json reply = TRY(session.get("scaling/policy/" + found[0].ID));
  if (invocation.on("json")) return print_json(reply);
  const auto policy = from_json<types::ScalingPolicy>(reply);
  print_fields("", {{"ID", id_cell(policy.ID, session.verbose())},
                    {"Enabled", cell(policy.Enabled)},
                    {"Target", target_cell(policy.Target)},
                    {"Min", cell(policy.Min)},
                    {"Max", cell(policy.Max)}});
  print_heading("Policy:");
  return print_json(at(reply, "Policy"));
}

}  // namespace

Commands scaling_commands() {
  return {{"job scaling-events",
           "JOB",
           "List a job's latest changes of count",
           "",
           {verbose_flag()},
           list_scaling_events},
          {"scaling policy list",
           "",
           "List the groups' scaling policies",
           "",
           {{"job", "JOB", "Only this job's."},
            {"type", "TYPE", "Only those whose type begins so."},
            json_flag(),
            verbose_flag()},
           list_scaling_policies},
          {"scaling policy info",
           "[ID]",
           "Show a scaling policy",
           "With -json and no ID, it lists them all.",
           {json_flag(), verbose_flag()},
           show_scaling_policy}};
}

}  // namespace drover::cli
