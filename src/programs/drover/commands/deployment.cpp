// deployment list, status, promote, fail, pause and resume; job deployments and promote.

#include "agent/api/types/receipts.h"
#include "programs/cli/output.h"
#include "programs/cli/tables.h"
#include "programs/drover/deployments.h"
#include "programs/drover/monitor.h"
#include "programs/drover/reports.h"

namespace drover::cli {
namespace {

ExitCode list(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const Json all = TRY(session.get_page("deployments", invocation, {{"reverse", "true"}}));
  if (invocation.on("json")) return print_json(all);
  print_deployments(from_json<std::vector<types::Deployment>>(all), session.verbose());
  return 0;
}

ExitCode show(Session& session, const Json& reply, const Invocation& invocation) {
  if (invocation.on("json")) return print_json(reply);
  const auto deployment = from_json<types::Deployment>(reply);
  print_deployment("", deployment, session.verbose());
  TRY(print_waits(session, "deployment", deployment.ID));
  return 0;
}

ExitCode list_of_job(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const std::string job = TRY(session.find_job(invocation.argument(0)));
  const Json all =
      TRY(session.get(job_path(job, "/deployments"), {{"all", invocation.value("all")}}));
  if (invocation.on("latest") && !items_of(all).empty())
    return show(session, all.at(0), invocation);
  if (invocation.on("json")) return print_json(invocation.on("latest") ? Json() : all);
  print_deployments(from_json<std::vector<types::Deployment>>(all), session.verbose());
  return 0;
}

ExitCode send_promotion(Session& session, const std::string& id, const Invocation& invocation) {
  const Strings groups = invocation.values("group");
  return monitor(
      session,
      TRY(session.put<types::DeploymentReceipt>(
              "deployment/promote/" + id,
              {{"All", groups.empty()}, {"Groups", JsonArray(groups.begin(), groups.end())}}))
          .EvalID,
      invocation);
}

ExitCode promote(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  return send_promotion(session, TRY(session.find_deployment(invocation.argument(0))), invocation);
}

ExitCode promote_job(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const std::string job = TRY(session.find_job(invocation.argument(0)));
  const auto latest = TRY(session.get<types::Deployment>(job_path(job, "/deployment")));
  if (latest.ID.empty()) return invalid("the job {} has no deployment to promote", quote(job));
  return send_promotion(session, latest.ID, invocation);
}

ExitCode give_up(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const std::string id = TRY(session.find_deployment(invocation.argument(0)));
  const auto reply =
      TRY(session.put<types::DeploymentReceipt>("deployment/fail/" + id, JsonObject{}));
  print("Deployment {} failed\n", quote(id));
  if (!reply.RevertedJobVersion) return 0;
  print("Auto-reverted to job version {}\n", *reply.RevertedJobVersion);
  const std::string job = TRY(session.get<types::Deployment>("deployment/" + id)).JobID;
  const auto latest = TRY(session.get<types::Deployment>(job_path(job, "/deployment")));
  if (invocation.on("detach") || latest.ID == id) return 0;
  return follow_deployment(session, latest.ID);
}

template <bool Pauses>
ExitCode set_pause(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const std::string id = TRY(session.find_deployment(invocation.argument(0)));
  const auto reply = TRY(session.put<types::DeploymentReceipt>("deployment/pause/" + id,
                                                               JsonObject{{"Pause", Pauses}}));
  print("Deployment {} {}\n", quote(id), Pauses ? "paused" : "resumed");
  return Pauses ? 0 : monitor(session, reply.EvalID, invocation);
}

}  // namespace

ExitCode deployment_status(const Invocation& invocation) {
  if (invocation.arguments().empty() && invocation.on("monitor"))
    return invalid("-monitor needs a DEPLOYMENT");
  if (invocation.arguments().empty()) return list(invocation);
  if (invocation.on("monitor") && invocation.on("json"))
    return invalid("-monitor cannot go with -json");
  Session session = TRY(Session::open(invocation));
  const std::string id = TRY(session.find_deployment(invocation.argument(0)));
  if (invocation.on("monitor")) return follow_deployment(session, id);
  return show(session, TRY(session.get("deployment/" + id)), invocation);
}

Commands deployment_commands() {
  const Flags promotion{
      {"group", "NAME", "Promote only this group. May repeat."}, detach_flag(), verbose_flag()};
  const std::string follows = "It follows the deployment, and exits 0 only if that succeeds.";
  return {{"deployment list", "", "List deployments, newest first", "",
           with_paging({json_flag(), verbose_flag()}), list},
          {"deployment status",
           "[DEPLOYMENT]",
           "Show a deployment, and what it waits for",
           "",
           {{"monitor", "", "Follow it to its end, and exit 0 only if it succeeds."},
            json_flag(),
            verbose_flag()},
           deployment_status},
          {"deployment promote", "DEPLOYMENT", "Accept the canaries, and update the rest", follows,
           promotion, promote},
          {"deployment fail",
           "DEPLOYMENT",
           "Give up a deployment",
           "Each replica keeps its version. With auto_revert the job goes back to its stable "
           "version;\nthis then follows the rollback, and exits 0 only if that succeeds.",
           {{"detach", "", "Do not follow a rollback."}, verbose_flag()},
           give_up},
          {"deployment pause",
           "DEPLOYMENT",
           "Update no more replicas for now",
           "Its progress_deadline does not run meanwhile.",
           {verbose_flag()},
           set_pause<true>},
          {"deployment resume",
           "DEPLOYMENT",
           "Go on with a paused deployment",
           follows,
           {detach_flag(), verbose_flag()},
           set_pause<false>},
          {"job deployments",
           "JOB",
           "List a job's deployments, newest first",
           "",
           {{"latest", "", "Show only the newest, in detail."},
            {"all", "", "Include those of purged jobs of this name."},
            json_flag(),
            verbose_flag()},
           list_of_job},
          {"job promote", "JOB", "Accept the canaries of a job's deployment", follows, promotion,
           promote_job}};
}

}  // namespace drover::cli
