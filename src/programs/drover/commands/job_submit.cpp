// job init, validate, plan and run: the commands that are about a file.

#include <fcntl.h>

#include <algorithm>

#include "agent/api/types/plans.h"
#include "agent/api/types/receipts.h"
#include "embedded.h"
#include "io/os/files.h"
#include "model/reason.h"
#include "programs/cli/output.h"
#include "programs/cli/tables.h"
#include "programs/drover/deployments.h"
#include "programs/drover/job_source.h"
#include "programs/drover/monitor.h"
#include "programs/drover/reports.h"
#include "programs/drover/starts.h"

namespace drover::cli {
namespace {

ExitCode init(const Invocation& invocation) {
  const std::string path =
      invocation.arguments().empty() ? "example.nomad.hcl" : invocation.argument(0);
  std::string text;
  for (const std::string& line : split(trim(kExampleJob), "\n")) {
    if (!invocation.on("short") || !trim(line).starts_with('#'))
      text += replace_all(line, "FILE", quote(path)) + "\n";
  }
  TRY(os::write_all(TRY(os::open_file(path, O_WRONLY | O_CREAT | O_EXCL, 0644)).get(), text));
  print("Example job file written to {}\n", path);
  return 0;
}

Result<Session> session_for(const LoadedJob& job, const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  session.use_namespace(text_at(job.file.job, "Namespace"));
  return session;
}

ExitCode validate(const Invocation& invocation) {
  const LoadedJob job = TRY(load_job(invocation));
  TRY(check_job(job));
  const Result<Json> reply =
      TRY(session_for(job, invocation)).put("validate/job", JsonObject{{"Job", job.file.job}});
  if (reply) {
    const auto validation = from_json<types::Validation>(*reply);
    if (!validation.Error.empty()) return invalid("{}", validation.Error);
    if (invocation.on("json-output")) return print_json(*reply);
    print_warnings(validation.Warnings);
  } else if (reply.error().code == Error::Code::kUnavailable) {
    complain("Warning: the job was not checked against the nodes' limits: {}\n",
             reply.error().message);
  } else {
    return Failure(reply.error());
  }
  if (invocation.on("json-output")) return print_json({{"Error", ""}, {"Warnings", ""}});
  print("Job validation successful\n");
  return 0;
}

// As in Nomad, an update in place counts only for a system job.
bool changes_allocations(const types::Plan& plan, const model::Job& job) {
  return std::ranges::any_of(plan.Annotations.DesiredTGUpdates, [&](const auto& group) {
    const types::GroupChanges& changes = group.value;
    return changes.Place + changes.Stop + changes.Migrate + changes.DestructiveUpdate +
               changes.Canary + (job.type == "system" ? changes.InPlaceUpdate : 0) >
           0;
  });
}

// The `job run` command for this plan, with every flag that affected the planned job.
std::string command_to_run(const types::Plan& plan, const Invocation& invocation) {
  Strings words{"-check-index", cell(plan.JobModifyIndex)};
  for (const std::string flag : {"namespace", "var-file", "var"}) {
    for (const std::string& value : invocation.values(flag))
      words.insert(words.end(), {"-" + flag, value});
  }
  words.push_back(invocation.argument(0));
  for (std::string& word : words) word = model::shell_word(word);
  return "drover job run " + join(words, " ");
}

ExitCode plan(const Invocation& invocation) {
  const LoadedJob job = TRY(load_job(invocation));
  const model::Job spec = TRY(check_job(job));
  const bool diff = invocation.value("diff", "true") == "true";
  const Json answer =
      TRY(TRY(session_for(job, invocation))
              .put(job_path(spec.id, "/plan"), {{"Job", job.file.job}, {"Diff", diff}}));
  const auto reply = from_json<types::Plan>(answer);
  if (invocation.on("json-output"))
    return print_json(answer) + (changes_allocations(reply, spec) ? 1 : 0);
  if (diff) print_job_diff(or_empty(reply.Diff), invocation.on("verbose"));
  const bool fits = !reply.FailedTGAllocs;
  print("Scheduler dry-run:\n- {}\n",
        fits ? "All tasks successfully allocated." : "WARNING: Failed to place all allocations.");
  print_placement_failures(reply.FailedTGAllocs, invocation.on("verbose"), "  ");
  if (reply.NextPeriodicLaunch)
    print("- The next launch would be at {}.\n", time_cell(reply.NextPeriodicLaunch));
  Rows victims{{"Alloc ID", "Job ID", "Task Group", "Node"}};
  for (const types::AllocationStub& alloc : reply.Annotations.PreemptedAllocs)
    victims.push_back({cell(alloc.ID), alloc.JobID, alloc.TaskGroup, alloc.NodeName});
  if (victims.size() > 1) print_table("Preemptions:", victims);
  print("\n");
  print_warnings(reply.Warnings);
  print(
      "Job Modify Index: {}\nTo submit the job only if no one has changed it since this plan, "
      "run:\n\n{}\n",
      cell(reply.JobModifyIndex), command_to_run(reply, invocation));
  return changes_allocations(reply, spec) ? 1 : 0;
}

std::string counts_in(const types::JobSummary& summary) {
  Strings counts;
  using Group = types::GroupSummary;
  for (const auto& [word, member] : {std::pair("queued", &Group::Queued),
                                     {"starting", &Group::Starting},
                                     {"running", &Group::Running},
                                     {"unknown", &Group::Unknown},
                                     {"complete", &Group::Complete},
                                     {"failed", &Group::Failed},
                                     {"lost", &Group::Lost}}) {
    std::int64_t count = 0;
    for (const auto& group : summary.Summary) count += group.value.*member;
    if (count > 0) counts.push_back(fmt::format("{} {}", count, word));
  }
  return join(counts, ", ");
}

// Succeeds only if every slot of the job has succeeded.
ExitCode await_end(Session& session, const std::string& id) {
  print("==> Waiting for job {} to end\n", quote(id));
  std::string shown;
  const auto job = TRY(session.await<types::Job>(job_path(id), [&](const types::Job& now) {
    const std::string counts =
        counts_in(or_empty(Session(session).get<types::JobSummary>(job_path(id, "/summary"))));
    if (!counts.empty() && std::exchange(shown, counts) != counts) print("    {}\n", counts);
    return now.Status == "dead";
  }));
  const auto allocs =
      TRY(session.get<std::vector<types::AllocationStub>>(job_path(id, "/allocations")));
  for (const types::AllocationStub& alloc : allocs) {
    const std::string& outcome = alloc.Outcome;
    if (outcome == "succeeded" || !alloc.NextAllocation.empty()) continue;
    const std::string name = id_cell(alloc.ID, session.verbose());
    print("    Allocation {} {}{}\n", quote(name), outcome,
          outcome == "failed" ? ": " + trouble_of(alloc).value_or("its time ran out") : "");
    if (outcome == "failed")
      print("      See: {}\n", model::remedy("alloc logs -stderr", {name}, alloc.Namespace));
  }
  const bool succeeded =
      !job.stop && TRY(session.get<types::JobSummary>(job_path(id, "/summary"))).SlotsFailed == 0;
  print("==> Job {} {}\n", quote(id), succeeded ? "succeeded" : "did not succeed");
  return succeeded ? 0 : 1;
}

ExitCode run_job(const Invocation& invocation) {
  const LoadedJob job = TRY(load_job(invocation));
  if (invocation.on("output")) return print_json(JsonObject{{"Job", job.file.job}});
  const model::Job spec = TRY(check_job(job));
  if (invocation.on("wait") && invocation.on("detach"))
    return invalid("-wait cannot go with -detach");
  if (invocation.on("wait") && !spec.is_batch())
    return invalid("-wait is for batch jobs: a service has no end");
  if (invocation.on("wait") && launches_jobs(spec))
    return invalid("a periodic or parameterized job has no end to -wait for");
  Session session = TRY(session_for(job, invocation));
  const auto reply = TRY(session.put<types::JobReceipt>(
      "jobs", {{"Job", job.file.job},
               {"Submission", job.submission},
               {"EnforceIndex", invocation.given("check-index")},
               {"JobModifyIndex", TRY(invocation.number("check-index", 0))},
               {"PreserveCounts", invocation.on("preserve-counts")},
               {"PreserveResources", invocation.on("preserve-resources")}}));
  print_warnings(reply.Warnings);
  const bool is_parent = reply.EvalID.empty();
  if (invocation.on("detach") || is_parent) print("Job registration successful\n");
  if (is_parent) return print_waits(session, "job", spec.id).map([] { return 0; });
  const int code = TRY(monitor(session, reply.EvalID, invocation));
  if (invocation.on("detach")) return code;
  const int started = TRY(follow_starts(session, spec, reply.EvalID));
  if (!invocation.on("wait")) return started != 0 ? started : code;
  return await_end(session, spec.id);
}

}  // namespace

Commands job_submit_commands() {
  const Flag json_output{"json-output", "", "Print the answer as JSON. -json is about FILE."};
  return {
      {"job init",
       "[FILE]",
       "Write an example job file",
       "The default name is example.nomad.hcl. No file is overwritten.",
       {{"short", "", "Leave out the comments."}},
       init,
       false},
      {"job validate", "FILE", "Check a job file",
       "FILE may be - for standard input. It works with no agent in reach.",
       job_file_flags({json_output}), validate},
      {"job plan", "FILE", "Show what running a job file would change",
       "Exits 0 if no allocation would be created or destroyed, 1 if some would, and 255 on an "
       "error.",
       job_file_flags({{"diff", "", "Show the difference from the stored job. Default: true."},
                       json_output,
                       verbose_flag()}),
       plan, true, 255},
      {"job run", "FILE", "Run a new job, or update one",
       "FILE may be - for standard input. It follows a deployment to its end, and exits 0 only if\n"
       "that succeeds. With no deployment it exits 0 once all is placed, 2 if something must wait "
       "for\nroom, and 1 if a pull, a download or a mount fails. Any other error is 1.",
       job_file_flags(
           {detach_flag(),
            {"wait", "", "Wait for a batch job's end, and exit 0 only if it succeeded."},
            {"check-index", "N", "Run only if the job's modify index is still N; 0 for a new job."},
            {"output", "", "Print the job as JSON, and submit nothing."},
            {"preserve-counts", "", "Keep the counts that the groups have now."},
            {"preserve-resources", "", "Keep the resources that the tasks have now."},
            verbose_flag()}),
       run_job}};
}

}  // namespace drover::cli
