// job status, allocs, inspect and history.

#include <algorithm>

#include "programs/cli/output.h"
#include "programs/cli/tables.h"
#include "programs/drover/deployments.h"
#include "programs/drover/reports.h"

namespace drover::cli {
namespace {

// What `job status` shows of one job, but for the job itself.
Result<JsonObject> status_of_job(Session& session, const std::string& id,
                                 const Invocation& invocation) {
  const Json summary = TRY(session.get(job_path(id, "/summary")));
  const Json allocs =
      TRY(session.get(job_path(id, "/allocations"), {{"all", invocation.value("all-allocs")}}));
  const Json evals = TRY(session.get(job_path(id, "/evaluations")));
  return JsonObject{{"Summary", summary},
                    {"Allocations", allocs},
                    {"Evaluations", evals},
                    {"LatestDeployment", TRY(session.get(job_path(id, "/deployment")))}};
}

ExitCode list_jobs(Session& session, const Invocation& invocation) {
  const auto jobs =
      from_json<std::vector<types::JobStub>>(TRY(session.get_page("jobs", invocation)));
  if (!invocation.on("json")) {
    print_jobs(jobs, session.spans_namespaces());
    return 0;
  }
  JsonArray all;
  for (const types::JobStub& job : jobs) {
    session.use_namespace(job.Namespace);
    Result<JsonObject> status = status_of_job(session, job.ID, invocation);
    if (status || status.error().code != Error::Code::kNotFound)
      all.emplace_back(TRY(std::move(status)));
  }
  return print_json(all);
}

ExitCode list_allocs(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const Json allocs =
      TRY(session.get(job_path(TRY(session.find_job(invocation.argument(0))), "/allocations"),
                      {{"all", invocation.value("all")}, {"reverse", "true"}}));
  if (invocation.on("json")) return print_json(allocs);
  auto stubs = from_json<std::vector<types::AllocationStub>>(allocs);
  std::ranges::reverse(stubs);
  print_allocs(stubs, session.verbose(), "");
  return 0;
}

void print_summary(const types::JobSummary& summary) {
  Rows rows{
      {"Task Group", "Queued", "Starting", "Running", "Failed", "Complete", "Lost", "Unknown"}};
  for (const auto& [name, group] : summary.Summary)
    rows.push_back({name, cell(group.Queued), cell(group.Starting), cell(group.Running),
                    cell(group.Failed), cell(group.Complete), cell(group.Lost),
                    cell(group.Unknown)});
  print_table("Summary", rows);
}

void print_scheduling(const std::vector<types::Evaluation>& evals, const Invocation& invocation) {
  const bool verbose = invocation.on("verbose");
  if (invocation.on("evals") || verbose) print_evals("Evaluations", evals, verbose);
  Rows retries{{"Eval ID", "Eval Time"}};
  for (const types::Evaluation& eval : evals) {
    if (eval.Status == "pending" && eval.WaitUntil)
      retries.push_back({id_cell(eval.ID, verbose), wait_cell(eval)});
    if (eval.Status != "blocked") continue;
    print("\nPlacement Failure\n");
    print_placement_failures(eval.FailedTGAllocs, verbose);
  }
  if (retries.size() > 1) print_table("Future Rescheduling Attempts", retries);
}

ExitCode print_children(Session& session, const model::Job& job) {
  if (const auto& rules = job.parameterized_job) {
    print_fields("Parameterized Job", {{"Payload", rules->payload},
                                       {"Required Meta", cell(rules->meta_required)},
                                       {"Optional Meta", cell(rules->meta_optional)}});
  }
  const auto jobs =
      TRY(session.get<std::vector<types::JobStub>>("jobs", {{"prefix", job.id + "/"}}));
  Rows rows{{"ID", "Status", "Launched"}};
  for (const types::JobStub& child : jobs) {
    if (child.ParentID == job.id)
      rows.push_back(
          {child.ID, job_status_cell(child.Status, child.Stop), format_time(child.SubmitTime)});
  }
  print_table("Launched Jobs", rows.size() > 1 ? rows : Rows{{"None"}});
  return 0;
}

std::string version_of(const Json& job) { return cell(from_json<types::Job>(job).Version); }

// The versions stay as JSON, so that all the keys of a newer server are printed.
const Json& versions_in(const Json& history) { return at(history, "Versions"); }

ExitCode inspect(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  if (invocation.arguments().empty())
    return invocation.on("json") ? print_json(TRY(session.get("jobs")))
                                 : ExitCode(invalid("JOB is missing"));
  const std::string id = TRY(session.find_job(invocation.argument(0)));
  Json job = TRY(session.get(job_path(id)));
  if (invocation.given("version")) {
    const Json history = TRY(session.get(job_path(id, "/versions")));
    const std::span<const Json> versions = items_of(versions_in(history));
    const auto found = std::ranges::find(versions, invocation.value("version"), version_of);
    if (found == versions.end())
      return not_found("job {} has no version {}", quote(id), invocation.value("version"));
    job = *found;
  }
  if (!invocation.on("hcl"))
    return print_json(invocation.on("json") ? job : JsonObject{{"Job", job}});
  const auto submission = TRY(
      session.get<types::Submission>(job_path(id, "/submission"), {{"version", version_of(job)}}));
  write_log(stdout, submission.Source);
  if (!invocation.on("with-vars")) return 0;
  complain("{}", submission.Variables);
  for (const auto& [name, value] : submission.VariableFlags)
    complain("{}={}\n", name, to_text(Json(value)));
  return 0;
}

void print_version(const types::Job& version) {
  Rows fields{{"Version", cell(version.Version)},
              {"Stable", cell(version.Stable)},
              {"Submit Date", format_time(version.SubmitTime)}};
  if (const auto& tag = version.VersionTag) {
    fields.push_back({"Tag Name", tag->Name});
    if (!tag->Description.empty()) fields.push_back({"Tag Description", tag->Description});
  }
  print_fields("", fields);
}

ExitCode history(const Invocation& invocation) {
  if (invocation.given("diff-version") && invocation.given("diff-tag"))
    return invalid("give -diff-version or -diff-tag, not both");
  Session session = TRY(Session::open(invocation));
  const std::string id = TRY(session.find_job(invocation.argument(0)));
  const Json reply =
      TRY(session.get(job_path(id, "/versions"),
                      {{"diffs", invocation.given("diff-version") || invocation.given("diff-tag")
                                     ? "true"
                                     : invocation.value("p")},
                       {"diff_version", invocation.value("diff-version")},
                       {"diff_tag", invocation.value("diff-tag")}}));
  const auto [versions, all_diffs] = from_json<types::JobVersions>(reply);
  const std::vector<formats::Diff>& diffs = or_empty(all_diffs);
  if (invocation.on("json") && !invocation.given("version")) return print_json(versions_in(reply));
  bool shown = false;
  for (std::size_t i = 0; i < versions.size(); ++i) {
    const types::Job& version = versions[i];
    if (invocation.value("version", cell(version.Version)) != cell(version.Version)) continue;
    if (invocation.on("json")) return print_json(versions_in(reply).at(i));
    if (std::exchange(shown, true) && i > diffs.size()) print("\n");
    print_version(version);
    if (invocation.on("full")) print_json(versions_in(reply).at(i));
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
  JsonObject status = TRY(status_of_job(session, id, invocation));
  status["Job"] = job;
  if (invocation.on("json")) return print_json(JsonArray(1, status));
  const Json& deployment = status.at("LatestDeployment");
  const auto spec = from_json<types::Job>(job);
  Rows fields{{"ID", id},
              {"Name", spec.name},
              {"Submit Date", format_time(spec.SubmitTime)},
              {"Type", spec.type},
              {"Priority", cell(spec.priority)},
              {"Datacenters", cell(spec.datacenters)},
              {"Namespace", spec.namespace_},
              {"Node Pool", spec.node_pool},
              {"Version", cell(spec.Version)},
              {"Status", job_status_cell(spec.Status, spec.stop)}};
  if (spec.job_set) fields.push_back({"Job Set", spec.job_set->name});
  print_fields("", fields);
  if (invocation.on("short")) return 0;
  TRY(print_waits(session, "job", id));
  if (launches_jobs(spec)) return print_children(session, spec);
  print_summary(from_json<types::JobSummary>(status.at("Summary")));
  print_scheduling(from_json<std::vector<types::Evaluation>>(status.at("Evaluations")), invocation);
  if (!deployment.is_null())
    print_deployment("Latest Deployment", from_json<types::Deployment>(deployment),
                     session.verbose());
  print_allocs(from_json<std::vector<types::AllocationStub>>(status.at("Allocations")),
               session.verbose());
  return 0;
}

Commands job_status_commands() {
  return {
      {"job status", "[JOB]", "Show one job, or list all", "",
       with_paging({{"short", "", "Leave out the summary and the allocations."},
                    {"evals", "", "Also list the job's evaluations."},
                    {"all-allocs", "", "Include allocations of purged jobs of this name."},
                    json_flag(),
                    verbose_flag()}),
       job_status},
      {"job allocs",
       "JOB",
       "List a job's allocations",
       "",
       {{"all", "", "Include those of purged jobs of this name."}, json_flag(), verbose_flag()},
       list_allocs},
      {"job inspect",
       "[JOB]",
       "Print a job as it is stored",
       "The output can be submitted again with job run. With -json and no JOB, it lists all jobs.",
       {{"version", "N", "An earlier version."},
        {"hcl", "", "Print the file that was submitted."},
        {"with-vars", "", "With -hcl, print its variables on standard error."},
        {"json", "", "Print the job without its {\"Job\": ...} wrapper.", true}},
       inspect},
      {"job history",
       "JOB",
       "List a job's versions",
       "",
       {{"p", "", "Show each version's difference from the one before."},
        {"diff-version", "N", "With -p, compare each with this version instead."},
        {"diff-tag", "NAME", "Likewise, with the version that has this tag."},
        {"version", "N", "Show only this version."},
        {"full", "", "Print each version whole."},
        json_flag()},
       history}};
}

}  // namespace drover::cli
