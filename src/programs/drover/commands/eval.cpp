#include "programs/cli/output.h"
#include "programs/cli/tables.h"
#include "programs/drover/monitor.h"
#include "programs/drover/reports.h"

namespace drover::cli {
namespace {

ExitCode list_evals(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const Json reply = TRY(
      session.get_page("evaluations", invocation,
                       {{"job", invocation.value("job")}, {"status", invocation.value("status")}}));
  if (invocation.on("json")) return print_json(reply);
  const auto evals = from_json<std::vector<types::Evaluation>>(reply);
  print_evals("", evals, session.verbose());
  return 0;
}

}  // namespace

ExitCode eval_status(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const bool verbose = session.verbose();
  const std::string id = TRY(session.find_eval(invocation.argument(0)));
  if (invocation.on("monitor")) return monitor(session, id, invocation);
  const Json reply = TRY(session.get("evaluation/" + id));
  if (invocation.on("json")) return print_json(reply);
  const auto eval = from_json<types::Evaluation>(reply);
  const bool failed = eval.FailedTGAllocs.has_value();
  print_fields("", {{"ID", id_cell(eval.ID, verbose)},
                    {"Create Time", age_cell(eval.CreateTime, verbose)},
                    {"Modify Time", age_cell(eval.ModifyTime, verbose)},
                    {"Status", eval.Status},
                    {"Type", eval.Type},
                    {"TriggeredBy", eval.TriggeredBy},
                    {"Job ID", eval.JobID},
                    {"Namespace", eval.Namespace},
                    {"Priority", cell(eval.Priority)},
                    {"Placement Failures", failed ? "true" : "false"},
                    {"Blocked Eval", id_cell(eval.BlockedEval, verbose)}});
  if (failed) print("\nFailed Placements\n");
  print_placement_failures(eval.FailedTGAllocs, verbose);
  print_allocs(
      TRY(session.get<std::vector<types::AllocationStub>>("evaluation/" + id + "/allocations")),
      verbose);
  return 0;
}

Commands eval_commands() {
  return {{"eval list", "", "List evaluations, the records of scheduling passes", "",
           with_paging({{"job", "ID", "Only this job's."},
                        {"status", "STATUS", "Only pending, blocked, complete or canceled ones."},
                        json_flag(),
                        verbose_flag()}),
           list_evals},
          {"eval status",
           "EVAL",
           "Show what an evaluation placed, and what it could not",
           "",
           {{"monitor", "", "Wait for it, and exit 2 if something was not placed."},
            json_flag(),
            verbose_flag()},
           eval_status}};
}

}  // namespace drover::cli
