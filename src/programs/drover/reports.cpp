#include "programs/drover/reports.h"

#include <algorithm>

#include "io/os/system.h"
#include "model/taint.h"
#include "programs/cli/output.h"
#include "programs/cli/tables.h"

namespace drover::cli {
namespace {

template <class T>
std::vector<const T*> newest_first(const std::vector<T>& list) {
  std::vector<const T*> items;
  items.reserve(list.size());
  for (const T& item : list) items.push_back(&item);
  std::ranges::sort(items, std::greater(),
                    [](const T* item) { return std::pair(item->CreateIndex, item); });
  return items;
}

std::string moment_cell(Instant moment) {
  const auto ahead = std::chrono::round<std::chrono::seconds>(moment - os::wall_time());
  return fmt::format("{} ({} {})", format_time(moment), format_duration(std::chrono::abs(ahead)),
                     ahead > 0s ? "from now" : "ago");
}

void print_rejections(std::span<const types::Rejection> nodes, bool verbose,
                      std::string_view margin) {
  constexpr std::size_t kNearestMisses = 5;
  const std::size_t shown = verbose ? nodes.size() : std::min(nodes.size(), kNearestMisses);
  for (const types::Rejection& node : nodes.first(shown)) {
    const std::string& kind = node.NodeClass;
    print("{}  * Node {} ({}{}): {}\n", margin, quote(node.NodeName), id_cell(node.NodeID, verbose),
          kind.empty() ? "" : ", class " + quote(kind), node.Reason);
  }
  if (shown < nodes.size()) print("{}  * Add -verbose to see more nodes\n", margin);
}

}  // namespace

std::string job_status_cell(const types::JobStatus& status, bool is_stopped) {
  if (!is_stopped) return status;
  return status + (status == "dead" ? " (stopped)" : " (stopping)");
}

bool launches_jobs(const model::Job& job) {
  return job.periodic || (job.parameterized_job && !job.dispatched);
}

void print_jobs(const std::vector<types::JobStub>& jobs, bool with_namespace) {
  Rows rows{{"ID", "Namespace", "Type", "Priority", "Status", "Submit Date"}};
  for (const types::JobStub& job : jobs) {
    rows.push_back({cell(job.ID), job.Namespace, job.Type, cell(job.Priority),
                    job_status_cell(job.Status, job.Stop), format_time(job.SubmitTime)});
  }
  for (Strings& row : rows) {
    if (!with_namespace) row.erase(row.begin() + 1);
  }
  print_table("", rows.size() > 1 ? rows : Rows{{"No running jobs"}});
}

std::string taints_cell(const types::NodeStub& node) {
  Strings taints;
  for (const types::Taint& taint : node.Taints)
    taints.push_back(model::Taint{taint.Key, taint.Value, taint.Effect}.text());
  return join(taints, ", ");
}

void print_nodes(const std::vector<types::NodeStub>& nodes, bool verbose) {
  Rows rows{{"ID", "Node Pool", "DC", "Name", "Class", "Drain", "Eligibility", "Status"}};
  const bool has_taints =
      std::ranges::any_of(nodes, [](const types::NodeStub& node) { return !node.Taints.empty(); });
  if (has_taints) rows[0].emplace_back("Taints");
  for (const types::NodeStub& node : nodes) {
    rows.push_back({id_cell(node.ID, verbose), node.NodePool, node.Datacenter, cell(node.Name),
                    node.NodeClass, cell(node.Drain), node.SchedulingEligibility, node.Status});

    if (has_taints) rows.back().push_back(taints_cell(node));
  }
  print_table("", rows.size() > 1 ? rows : Rows{{"No nodes registered"}});
}

void print_map(std::string_view title, const StringMap& map) {
  Rows rows;
  for (const auto& [key, value] : map) rows.push_back({key, value});
  if (!rows.empty()) print_fields(title, rows);
}

std::string wait_cell(const types::Evaluation& eval) {
  const Duration left = or_empty(eval.WaitUntil).instant().value_or(Instant{}) - os::wall_time();
  return format_duration(std::max(std::chrono::ceil<std::chrono::seconds>(left), 0s)) + " from now";
}

void print_allocs(const std::vector<types::AllocationStub>& allocs, bool verbose,
                  std::string_view title) {
  Rows rows{{"ID", "Node ID", "Task Group", "Version", "Desired", "Status", "Created", "Modified"}};
  for (const types::AllocationStub* alloc : newest_first(allocs)) {
    rows.push_back({id_cell(alloc->ID, verbose), id_cell(alloc->NodeID, verbose), alloc->TaskGroup,
                    cell(alloc->JobVersion), alloc->DesiredStatus, alloc->ClientStatus,
                    age_cell(alloc->CreateTime, verbose), age_cell(alloc->ModifyTime, verbose)});
  }
  print_table(title, rows.size() > 1 ? rows : Rows{{"No allocations placed"}});
}

void print_evals(std::string_view title, const std::vector<types::Evaluation>& evals,
                 bool verbose) {
  Rows rows{
      {"ID", "Priority", "Triggered By", "Job ID", "Namespace", "Status", "Placement Failures"}};
  for (const types::Evaluation* eval : newest_first(evals)) {
    rows.push_back({id_cell(eval->ID, verbose), cell(eval->Priority), eval->TriggeredBy,
                    eval->JobID, eval->Namespace, eval->Status,
                    cell(eval->FailedTGAllocs.has_value())});
  }
  print_table(title, rows.size() > 1 ? rows : Rows{{"No evaluations found"}});
}

void print_placement_failures(const types::PlacementFailures& failures, bool verbose,
                              std::string_view margin) {
  for (const auto& [group, failure] : or_empty(failures)) {
    const std::int64_t count = failure.CoalescedFailures + 1;
    print("{}Task Group {} (failed to place {}):\n", margin, quote(group),
          count_of(count, "allocation"));
    if (failure.NodesEvaluated == 0) {
      print("{}  * No nodes were eligible for evaluation: none is ready in the job's {}\n", margin,
            failure.NodesInPool == 0 ? "node pool" : "datacenters");
    }
    for (const auto& [kind, nodes] : failure.ClassFiltered)
      print("{}  * Class {}: {} nodes excluded by filter\n", margin, quote(kind), nodes);
    for (const auto& [rule, nodes] : failure.ConstraintFiltered) {
      print("{}  * Constraint {}: {} nodes excluded by filter\n", margin, quote(rule), nodes);
    }
    for (const auto& [dimension, nodes] : failure.DimensionExhausted) {
      print("{}  * Dimension {} exhausted on {} nodes\n", margin, quote(dimension), nodes);
    }
    print_rejections(failure.Nodes, verbose, margin);
  }
}

void print_reasons(std::span<const types::Reason> reasons, std::size_t most) {
  for (const types::Reason& reason : reasons.first(std::min(most, reasons.size()))) {
    print("  {}: {}\n", reason.Code, reason.Message);
    if (reason.Since != Instant{}) print("    Since   {}\n", moment_cell(reason.Since));
    print("    Until   {}\n", reason.Until != Instant{} ? moment_cell(reason.Until) : "no limit");
    if (!reason.Remedy.empty()) print("    Remedy  {}\n", reason.Remedy);
  }
  if (reasons.size() > most) print("  There is more: see `drover why`.\n");
}

Status print_waits(Session& session, const std::string& kind, const std::string& id,
                   bool with_starts) {
  constexpr std::size_t kMostShown = 5;
  const auto why = session.get<types::Why>("why/" + net::percent_encode(id), {{"kind", kind}});
  if (!why) return why.error().code == Error::Code::kNotFound ? Status() : Failure(why.error());
  std::vector<types::Reason> lasting;
  for (const types::Reason& reason : why->Reasons) {
    if ((with_starts || reason.Code != "starting") && reason.Code != "scheduling")
      lasting.push_back(reason);
  }
  if (!lasting.empty()) print_heading("Waiting For");
  print_reasons(lasting, kMostShown);
  return {};
}

void print_warnings(const std::string& warnings) {
  if (!warnings.empty()) print("Job Warnings:\n{}\n\n", warnings);
}

}  // namespace drover::cli
