#include "programs/drover/monitor.h"

#include <algorithm>

#include "programs/cli/output.h"
#include "programs/cli/tables.h"
#include "programs/drover/deployments.h"
#include "programs/drover/reports.h"

namespace drover::cli {

ExitCode monitor(Session& session, const std::string& id, const Invocation& invocation) {
  if (id.empty()) {  // As for a periodic or parameterized job.
    print("==> Done, with nothing to place\n");
    return 0;
  }
  if (invocation.on("detach")) {
    print("Evaluation ID: {}\n", id);
    return 0;
  }
  const std::string name = quote(id_cell(id, session.verbose()));
  print("==> Monitoring evaluation {}\n", name);
  const auto eval = TRY(session.await<types::Evaluation>(
      "evaluation/" + id, [](const types::Evaluation& now) { return now.Status != "pending"; }));
  print("    Evaluation triggered by job {}\n", quote(eval.JobID));
  const auto allocs =
      TRY(session.get<std::vector<types::AllocationStub>>("evaluation/" + id + "/allocations"));
  for (const types::AllocationStub& alloc : allocs) {
    print("    Allocation {} {}: node {}, group {}\n", quote(id_cell(alloc.ID, session.verbose())),
          alloc.CreateIndex < eval.CreateIndex ? "modified" : "created",
          quote(id_cell(alloc.NodeID, session.verbose())), quote(alloc.TaskGroup));
  }
  const bool short_of_room = eval.FailedTGAllocs.has_value();
  print("==> Evaluation {} finished with status {}{}\n", name, quote(eval.Status),
        short_of_room ? " but failed to place all allocations:" : "");
  if (short_of_room) {
    print_placement_failures(eval.FailedTGAllocs, session.verbose(), "    ");
    const bool lacks_room = std::ranges::any_of(*eval.FailedTGAllocs, [](const auto& group) {
      return group.value.NodesExhausted > 0 || group.value.NodesFiltered == 0;
    });
    print("    Evaluation {} waiting for {} to place remainder\n",
          quote(id_cell(eval.BlockedEval, session.verbose())),
          lacks_room ? "additional capacity" : "a suitable node");
  }
  if (const std::string& deployment = eval.DeploymentID; !deployment.empty()) {
    if (const int code = TRY(follow_deployment(session, deployment)); code != 0 || !short_of_room)
      return code;
    // A deployment says nothing about a group that it lacks, or about a node with no room for a
    // system job, so check for blocked evaluations too.
    const auto evals =
        TRY(session.get<std::vector<types::Evaluation>>(job_path(eval.JobID, "/evaluations")));
    return std::ranges::count(evals, "blocked", &types::Evaluation::Status) > 0 ? 2 : 0;
  }
  TRY(print_waits(session, "job", eval.JobID));
  return short_of_room ? 2 : 0;
}

}  // namespace drover::cli
