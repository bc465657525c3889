// job revert, start, scale and eval.

#include <algorithm>

#include "agent/api/types/receipts.h"
#include "programs/cli/output.h"
#include "programs/drover/deployments.h"
#include "programs/drover/monitor.h"
#include "programs/drover/reports.h"

namespace drover::cli {
namespace {

ExitCode go_back(Session& session, const std::string& id, std::uint64_t version,
                 const Invocation& invocation) {
  const auto reply = TRY(session.put<types::JobReceipt>(job_path(id, "/revert"),
                                                        {{"JobID", id}, {"JobVersion", version}}));
  print_warnings(reply.Warnings);
  return monitor(session, reply.EvalID, invocation);
}

ExitCode revert(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const std::string id = TRY(session.find_job(invocation.argument(0)));
  const std::string wanted = invocation.argument(1);
  if (const auto number = parse_integer<std::uint64_t>(wanted))
    return go_back(session, id, *number, invocation);
  for (const types::Job& version :
       TRY(session.get<types::JobVersions>(job_path(id, "/versions"))).Versions) {
    if (version.VersionTag && version.VersionTag->Name == wanted)
      return go_back(session, id, version.Version, invocation);
  }
  return not_found("the job {} has no version or tag {}", quote(id), quote(wanted));
}

ExitCode start(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const std::string id = TRY(session.find_job(invocation.argument(0)));
  const auto history = TRY(session.get<types::JobVersions>(job_path(id, "/versions")));
  const std::vector<types::Job>& versions = history.Versions;
  const auto last_run =
      std::ranges::find_if(versions, [](const types::Job& job) { return !job.stop; });
  if (last_run == versions.begin()) return invalid("the job {} is not stopped", quote(id));
  if (last_run == versions.end())
    return invalid("no version of the job {} that ran is kept", quote(id));
  return go_back(session, id, last_run->Version, invocation);
}

ExitCode scale(const Invocation& invocation) {
  const std::string& last = invocation.arguments().back();
  const auto count = parse_integer<std::uint64_t>(last);
  if (!count) return invalid("the count must be a whole number, not {}", quote(last));
  Session session = TRY(Session::open(invocation));
  const std::string id = TRY(session.find_job(invocation.argument(0)));
  Strings groups{invocation.argument(1)};
  if (invocation.arguments().size() == 2) {
    groups.clear();
    const auto job = TRY(session.get<types::Job>(job_path(id)));
    for (const model::Group& group : job.task_groups) groups.push_back(group.name);
  }
  if (groups.size() != 1)
    return invalid("the job has several groups, so name one: {}", join(groups, ", "));
  const auto reply = TRY(session.put<types::JobReceipt>(
      job_path(id, "/scale"), {{"Count", *count},
                               {"Target", {{"Job", id}, {"Group", groups[0]}}},
                               {"Message", "submitted using the Drover CLI"},
                               {"JobModifyIndex", TRY(invocation.number("check-index", 0))}}));
  return monitor(session, reply.EvalID, invocation);
}

ExitCode evaluate(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const auto reply = TRY(session.put<types::JobReceipt>(
      job_path(TRY(session.find_job(invocation.argument(0))), "/evaluate"),
      JsonObject{
          {"EvalOptions", JsonObject{{"ForceReschedule", invocation.on("force-reschedule")}}}}));
  return monitor(session, reply.EvalID, invocation);
}

}  // namespace

Commands job_change_commands() {
  const std::string codes = "It follows the change, and exits, as `job run` does.";
  return {{"job revert",
           "JOB VERSION",
           "Go back to an earlier version of a job",
           "VERSION is a number or a tag. This makes a new version.\n" + codes,
           {detach_flag(), verbose_flag()},
           revert},
          {"job start",
           "JOB",
           "Run a stopped job again, as it last was",
           codes,
           {detach_flag(), verbose_flag()},
           start},
          {"job scale",
           "JOB [GROUP] COUNT",
           "Change a group's count",
           "GROUP may be left out if the job has only one.\n" + codes,
           {detach_flag(),
            {"check-index", "N", "Scale only if the job's modify index is still N."},
            verbose_flag()},
           scale},
          {"job eval",
           "JOB",
           "Have a job looked at again",
           codes,
           {detach_flag(),
            {"force-reschedule", "", "Replace failed allocations now, whatever their policy."},
            verbose_flag()},
           evaluate}};
}

}  // namespace drover::cli
