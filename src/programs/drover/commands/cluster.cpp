// Commands about the whole: status, why, system gc and version.

#include "agent/api/types/job_sets.h"
#include "agent/api/types/overview.h"
#include "programs/cli/output.h"
#include "programs/cli/session.h"
#include "programs/drover/reports.h"

namespace drover::cli {
namespace {

// Ids by kind. The route leaves job sets out, because `nomad status` could not show one.
Result<Keyed<Strings>> search(Session& session, const std::string& prefix) {
  Keyed<Strings> matches =
      TRY(session.put<types::PrefixMatches>("search", {{"Prefix", prefix}, {"Context", "all"}}))
          .Matches;
  const auto sets = session.get<std::vector<types::JobSet>>("jobsets", {{"prefix", prefix}});
  if (!sets && sets.error().code != Error::Code::kForbidden) return Failure(sets.error());
  matches.push_back({"jobsets", {}});
  for (const types::JobSet& set : or_empty(sets)) matches.back().value.push_back(set.metadata.name);
  return matches;
}

ExitCode status(const Invocation& invocation) {
  if (invocation.arguments().empty()) return job_status(invocation);
  const std::string prefix = invocation.argument(0);
  Session session = TRY(Session::open(invocation));
  const Keyed<Strings> matches = TRY(search(session, prefix));
  const std::map<std::string, ExitCode (*)(const Invocation&), std::less<>> shows{
      {"jobs", job_status},   {"jobsets", job_set_status},       {"allocs", alloc_status},
      {"evals", eval_status}, {"deployment", deployment_status}, {"nodes", node_status}};
  Strings kinds;
  std::string candidates;
  for (const auto& [kind, show] : shows) {
    const Strings* ids = find_named(matches, kind);
    for (const std::string& id : ids == nullptr ? Strings{} : *ids) {
      if (id == prefix) return show(invocation);
      kinds.push_back(kind);
      candidates += fmt::format("\n  {:<7} {}", kind + ":", id);
    }
  }
  if (kinds.empty() && session.find_node(prefix)) return node_status(invocation);
  if (kinds.empty())
    return not_found(
        "No job, job set, allocation, evaluation, deployment or node has the prefix {}",
        quote(prefix));
  if (kinds.size() > 1)
    return invalid("Multiple matches were found for {}:{}", quote(prefix), candidates);
  return shows.at(kinds[0])(invocation);
}

ExitCode why(const Invocation& invocation) {
  if (invocation.argument(0).empty()) return invalid("the id must not be empty");
  const Json reply = TRY(TRY(Session::open(invocation))
                             .get("why/" + net::percent_encode(invocation.argument(0)),
                                  {{"kind", invocation.value("kind")}}));
  if (invocation.on("json")) return print_json(reply);
  const auto answer = from_json<types::Why>(reply);
  print("The {} {} is {}, and waits for{}\n", answer.Kind, quote(answer.ID), answer.State,
        answer.Reasons.empty() ? " nothing." : ":");
  print_reasons(answer.Reasons);
  return 0;
}

ExitCode collect(const Invocation& invocation) {
  TRY(TRY(Session::open(invocation)).put("system/gc", JsonObject{}));
  print("All that had ended is collected\n");
  return 0;
}

ExitCode version(const Invocation& invocation) {
  if (invocation.on("json"))
    return print_json({{"Version", DROVER_VERSION}, {"NomadInterface", DROVER_NOMAD_VERSION}});
  print("Drover v{} (interface of Nomad {})\n", DROVER_VERSION, DROVER_NOMAD_VERSION);
  return 0;
}

}  // namespace

Commands cluster_commands() {
  return {{"status",
           "[ID]",
           "Show whatever has this id or prefix, or list jobs",
           "",
           {json_flag(), verbose_flag()},
           status},
          {"why",
           "ID",
           "Say what a job, job set, allocation, deployment, node or zone waits for",
           "ID may be a unique prefix, or a node's name. Each reason says since when, until when, "
           "and\nwhich command would end the wait.",
           {{"kind", "KIND", "Look only for a job, jobset, allocation, deployment, node or zone."},
            json_flag()},
           why},

          {"system gc",
           "",
           "Delete dead jobs and ended allocations, with their files and logs",
           "Work that has finished does not run again because of this.",
           {},
           collect},
          {"version", "", "Print the version", "", {json_flag()}, version, false}};
}

}  // namespace drover::cli
