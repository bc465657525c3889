#include "cli/reports.h"

#include <algorithm>

#include "cli/output.h"

namespace drover::cli {
namespace {

std::vector<const Json*> newest_first(const Json& list) {
  std::vector<const Json*> items;
  for (const Json& item : items_of(list)) items.push_back(&item);
  std::ranges::sort(items, std::greater(), [](const Json* item) {
    return std::pair(integer_at(*item, "CreateIndex"), item);
  });
  return items;
}

}  // namespace

bool has_ended(const Json& alloc) {
  const std::string status = text_at(alloc, "ClientStatus");
  return status == "complete" || status == "failed" || status == "lost";
}

void print_allocs(const Json& allocs, bool verbose) {
  Rows rows{{"ID", "Node ID", "Task Group", "Version", "Desired", "Status", "Created", "Modified"}};
  for (const Json* alloc : newest_first(allocs)) {
    rows.push_back({id_cell(*alloc, "ID", verbose), id_cell(*alloc, "NodeID", verbose),
                    cell(*alloc, "TaskGroup"), cell(*alloc, "JobVersion"),
                    cell(*alloc, "DesiredStatus"), cell(*alloc, "ClientStatus"),
                    age_cell(*alloc, "CreateTime", verbose),
                    age_cell(*alloc, "ModifyTime", verbose)});
  }
  print_table("Allocations", rows.size() > 1 ? rows : Rows{{"No allocations placed"}});
}

void print_evals(std::string_view title, const Json& evals, bool verbose) {
  Rows rows{
      {"ID", "Priority", "Triggered By", "Job ID", "Namespace", "Status", "Placement Failures"}};
  for (const Json* eval : newest_first(evals)) {
    rows.push_back({id_cell(*eval, "ID", verbose), cell(*eval, "Priority"),
                    cell(*eval, "TriggeredBy"), cell(*eval, "JobID"), cell(*eval, "Namespace"),
                    cell(*eval, "Status"),
                    is_empty(at(*eval, "FailedTGAllocs")) ? "false" : "true"});
  }
  print_table(title, rows.size() > 1 ? rows : Rows{{"No evaluations found"}});
}

void print_placement_failures(const Json& owner, std::string_view margin) {
  for (const auto& group : fields_at(owner, "FailedTGAllocs")) {
    const Json& failure = group.value();
    const std::int64_t count = integer_at(failure, "CoalescedFailures") + 1;
    print("{}Task Group {} (failed to place {} allocation{}):\n", margin, quote(group.key()), count,
          count == 1 ? "" : "s");
    if (integer_at(failure, "NodesEvaluated") == 0) {
      print("{}  * No nodes were eligible for evaluation: none is ready in the job's {}\n", margin,
            integer_at(failure, "NodesInPool") == 0 ? "node pool" : "datacenters");
    }
    for (const auto& rule : fields_at(failure, "ConstraintFiltered")) {
      print("{}  * Constraint {}: {} nodes excluded by filter\n", margin, quote(rule.key()),
            to_text(rule.value()));
    }
    for (const auto& dimension : fields_at(failure, "DimensionExhausted")) {
      print("{}  * Dimension {} exhausted on {} nodes\n", margin, quote(dimension.key()),
            to_text(dimension.value()));
    }
  }
}

void print_warnings(const Json& reply) {
  if (const std::string warnings = text_at(reply, "Warnings"); !warnings.empty())
    print("Job Warnings:\n{}\n\n", warnings);
}

ExitCode monitor(Session& session, const Json& reply, const Invocation& invocation) {
  const std::string id = text_at(reply, "EvalID");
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
  if (!short_of_room) return 0;
  print_placement_failures(eval, "    ");
  print("    Evaluation {} waiting for additional capacity to place remainder\n",
        quote(id_cell(eval, "BlockedEval", session.verbose())));
  return 2;
}

}  // namespace drover::cli
