#include "programs/drover/monitor.h"

#include <algorithm>

#include "programs/cli/output.h"
#include "programs/cli/tables.h"
#include "programs/drover/deployments.h"
#include "programs/drover/reports.h"

namespace drover::cli {

ExitCode monitor(Session& session, const Json& reply, const Invocation& invocation) {
  const std::string id = text_at(reply, "EvalID");
  if (id.empty()) {  // As for a periodic or parameterized job.
    print("==> Done, with nothing to place\n");
    return 0;
  }
  if (invocation.on("detach")) {
    print("Evaluation ID: {}\n", id);
    return 0;
  }
  const std::string name = quote(id_cell(reply, "EvalID", session.verbose()));
  print("==> Monitoring evaluation {}\n", name);
  const Json eval = TRY(session.await(
      "evaluation/" + id, [](const Json& now) { return text_at(now, "Status") != "pending"; }));
  print("    Evaluation triggered by job {}\n", quote(text_at(eval, "JobID")));
  const Json allocs = TRY(session.get("evaluation/" + id + "/allocations"));
  for (const Json& alloc : items_of(allocs)) {
    print(
        "    Allocation {} {}: node {}, group {}\n", quote(id_cell(alloc, "ID", session.verbose())),
        integer_at(alloc, "CreateIndex") < integer_at(eval, "CreateIndex") ? "modified" : "created",
        quote(id_cell(alloc, "NodeID", session.verbose())), quote(text_at(alloc, "TaskGroup")));
  }
  const bool short_of_room = !is_empty(at(eval, "FailedTGAllocs"));
  print("==> Evaluation {} finished with status {}{}\n", name, quote(text_at(eval, "Status")),
        short_of_room ? " but failed to place all allocations:" : "");
  if (short_of_room) {
    print_placement_failures(eval, session.verbose(), "    ");
    print("    Evaluation {} waiting for additional capacity to place remainder\n",
          quote(id_cell(eval, "BlockedEval", session.verbose())));
  }
  if (const std::string deployment = text_at(eval, "DeploymentID"); !deployment.empty()) {
    if (const int code = TRY(follow_deployment(session, deployment)); code != 0 || !short_of_room)
      return code;
    // It speaks neither for a group that it lacks, nor for a node with no room for a system job.
    const Json evals = TRY(session.get(job_path(text_at(eval, "JobID"), "/evaluations")));
    return std::ranges::count(items_of(evals), "blocked",
                              [](const Json& each) { return text_at(each, "Status"); }) > 0
               ? 2
               : 0;
  }
  TRY(print_waits(session, "job", text_at(eval, "JobID")));
  return short_of_room ? 2 : 0;
}

}  // namespace drover::cli
