// job status, inspect and history.

#include <algorithm>

#include "programs/cli/output.h"
#include "programs/cli/tables.h"
#include "programs/drover/deployments.h"
#include "programs/drover/reports.h"

namespace drover::cli {
namespace {

ExitCode list_jobs(Session& session, const Invocation& invocation) {
  const Json jobs = TRY(session.get_page("jobs", invocation));
  if (invocation.on("json")) return print_json(jobs);
  print_jobs(jobs, session.spans_namespaces());
  return 0;
}

void print_summary(const Json& summary) {
  Rows rows{
      {"Task Group", "Queued", "Starting", "Running", "Failed", "Complete", "Lost", "Unknown"}};
  for (const auto& group : fields_at(summary, "Summary")) {
    rows.push_back(cells(
        group.value(), {"Queued", "Starting", "Running", "Failed", "Complete", "Lost", "Unknown"}));
    rows.back().emplace(rows.back().begin(), group.key());
  }
  print_table("Summary", rows);
}

ExitCode print_children(Session& session, const Json& job) {
  const Json& rules = at(job, "ParameterizedJob");
  if (rules.is_object()) {
    print_fields("Parameterized Job", {{"Payload", cell(rules, "Payload")},
                                       {"Required Meta", cell(rules, "MetaRequired")},
                                       {"Optional Meta", cell(rules, "MetaOptional")}});
  }
  const Json jobs = TRY(session.get("jobs", {{"prefix", text_at(job, "ID") + "/"}}));
  Rows rows{{"ID", "Status", "Launched"}};
  for (const Json& child : items_of(jobs)) {
    if (at(child, "ParentID") == at(job, "ID"))
      rows.push_back({cell(child, "ID"), job_status_cell(child), time_cell(child, "SubmitTime")});
  }
  print_table("Launched Jobs", rows.size() > 1 ? rows : Rows{{"None"}});
  return 0;
}

ExitCode inspect(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const std::string id = TRY(session.find_job(invocation.argument(0)));
  Json job = TRY(session.get(job_path(id)));
  if (invocation.given("version")) {
    const Json history = TRY(session.get(job_path(id, "/versions")));
    const std::span<const Json> versions = items_at(history, "Versions");
    const auto found = std::ranges::find(versions, invocation.value("version"),
                                         [](const Json& each) { return cell(each, "Version"); });
    if (found == versions.end())
      return not_found("job {} has no version {}", quote(id), invocation.value("version"));
    job = *found;
  }
  if (!invocation.on("hcl"))
    return print_json(invocation.on("json") ? job : JsonObject{{"Job", job}});
  const Json submission =
      TRY(session.get(job_path(id, "/submission"), {{"version", cell(job, "Version")}}));
  write_log(stdout, text_at(submission, "Source"));
  if (!invocation.on("with-vars")) return 0;
  complain("{}", text_at(submission, "Variables"));
  for (const auto& flag : fields_at(submission, "VariableFlags"))
    complain("{}={}\n", std::string_view(flag.key()), to_text(flag.value()));
  return 0;
}

ExitCode history(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const std::string id = TRY(session.find_job(invocation.argument(0)));
  const Json reply =
      TRY(session.get(job_path(id, "/versions"),
                      {{"diffs", invocation.given("diff-version") ? "true" : invocation.value("p")},
                       {"diff_version", invocation.value("diff-version")}}));
  const std::span<const Json> versions = items_at(reply, "Versions");
  const std::span<const Json> diffs = items_at(reply, "Diffs");
  if (invocation.on("json") && !invocation.given("version"))
    return print_json(at(reply, "Versions"));
  bool shown = false;
  for (std::size_t i = 0; i < versions.size(); ++i) {
    const Json& version = versions[i];
    if (invocation.value("version", cell(version, "Version")) != cell(version, "Version")) continue;
    if (invocation.on("json")) return print_json(version);
    if (std::exchange(shown, true) && i > diffs.size()) print("\n");
    print_fields("", {{"Version", cell(version, "Version")},
                      {"Stable", cell(version, "Stable")},
                      {"Submit Date", time_cell(version, "SubmitTime")}});
    if (invocation.on("full")) print_json(version);
    if (i >= diffs.size()) continue;
    print("Diff        =\n");
    print_job_diff(diffs[i], false);
  }
  if (!shown) return not_found("job {} has no version {}", quote(id), invocation.value("version"));
  return 0;
}

}  // namespace

ExitCode job_status(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  if (invocation.arguments().empty()) return list_jobs(session, invocation);
  const std::string id = TRY(session.find_job(invocation.argument(0)));
  const Json job = TRY(session.get(job_path(id)));
  const Json summary = TRY(session.get(job_path(id, "/summary")));
  const Json allocs =
      TRY(session.get(job_path(id, "/allocations"), {{"all", invocation.value("all-allocs")}}));
  const Json evals = TRY(session.get(job_path(id, "/evaluations")));
  const Json deployment = TRY(session.get(job_path(id, "/deployment")));
  if (invocation.on("json")) {
    return print_json(JsonArray(1, {{"Job", job},
                                    {"Summary", summary},
                                    {"Allocations", allocs},
                                    {"Evaluations", evals},
                                    {"LatestDeployment", deployment}}));
  }
  Rows fields{{"ID", id},
              {"Name", cell(job, "Name")},
              {"Submit Date", time_cell(job, "SubmitTime")},
              {"Type", cell(job, "Type")},
              {"Priority", cell(job, "Priority")},
              {"Datacenters", cell(job, "Datacenters")},
              {"Namespace", cell(job, "Namespace")},
              {"Node Pool", cell(job, "NodePool")},
              {"Version", cell(job, "Version")},
              {"Status", job_status_cell(job)}};
  if (const Json& role = at(job, "JobSet"); role.is_object())
    fields.push_back({"Job Set", cell(role, "Name")});
  print_fields("", fields);
  if (invocation.on("short")) return 0;
  TRY(print_waits(session, "job", id));
  if (launches_jobs(job)) return print_children(session, job);
  print_summary(summary);
  if (invocation.on("evals") || session.verbose())
    print_evals("Evaluations", evals, session.verbose());
  Rows retries{{"Eval ID", "Eval Time"}};
  for (const Json& eval : items_of(evals)) {
    if (text_at(eval, "Status") == "pending" && !text_at(eval, "WaitUntil").empty())
      retries.push_back({id_cell(eval, "ID", session.verbose()), wait_cell(eval)});
    if (text_at(eval, "Status") != "blocked") continue;
    print("\nPlacement Failure\n");
    print_placement_failures(eval, session.verbose());
  }
  if (retries.size() > 1) print_table("Future Rescheduling Attempts", retries);
  if (!deployment.is_null()) print_deployment("Latest Deployment", deployment, session.verbose());
  print_allocs(allocs, session.verbose());
  return 0;
}

Commands job_status_commands() {
  return {{"job status", "[JOB]", "Show one job, or list all", "",
           with_paging({{"short", "", "Leave out the summary and the allocations."},
                        {"evals", "", "Also list the job's evaluations."},
                        {"all-allocs", "", "Include allocations of purged jobs of this name."},
                        json_flag(),
                        verbose_flag()}),
           job_status},
          {"job inspect",
           "JOB",
           "Print a job as it is stored",
           "The output can be submitted again with job run.",
           {{"version", "N", "An earlier version."},
            {"hcl", "", "Print the file that was submitted."},
            {"with-vars", "", "With -hcl, print its variables on standard error."},
            {"json", "", "Print the job without its {\"Job\": ...} wrapper."}},
           inspect},
          {"job history",
           "JOB",
           "List a job's versions",
           "",
           {{"p", "", "Show each version's difference from the one before."},
            {"diff-version", "N", "With -p, compare each with this version instead."},
            {"version", "N", "Show only this version."},
            {"full", "", "Print each version whole."},
            json_flag()},
           history}};
}

}  // namespace drover::cli
