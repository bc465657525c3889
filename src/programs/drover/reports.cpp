#include "programs/drover/reports.h"

#include <algorithm>

#include "io/os/system.h"
#include "model/taint.h"
#include "programs/cli/output.h"
#include "programs/cli/tables.h"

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

std::string moment_cell(const Json& object, std::string_view key) {
  const auto ahead = std::chrono::round<std::chrono::seconds>(
      Instant(Duration(integer_at(object, key))) - os::wall_time());
  return fmt::format("{} ({} {})", time_cell(object, key), format_duration(std::chrono::abs(ahead)),
                     ahead > 0s ? "from now" : "ago");
}

void print_rejections(std::span<const Json> nodes, bool verbose, std::string_view margin) {
  constexpr std::size_t kNearestMisses = 5;
  const std::size_t shown = verbose ? nodes.size() : std::min(nodes.size(), kNearestMisses);
  for (const Json& node : nodes.first(shown)) {
    const std::string kind = text_at(node, "NodeClass");
    print("{}  * Node {} ({}{}): {}\n", margin, quote(text_at(node, "NodeName")),
          id_cell(node, "NodeID", verbose), kind.empty() ? "" : ", class " + quote(kind),
          text_at(node, "Reason"));
  }
  if (shown < nodes.size()) print("{}  * Add -verbose to see more nodes\n", margin);
}

}  // namespace

bool has_ended(const Json& alloc) {
  const std::string status = text_at(alloc, "ClientStatus");
  return status == "complete" || status == "failed" || status == "lost";
}

std::string job_status_cell(const Json& job) {
  if (!flag_at(job, "Stop")) return cell(job, "Status");
  return cell(job, "Status") + (cell(job, "Status") == "dead" ? " (stopped)" : " (stopping)");
}

bool launches_jobs(const Json& job) {
  return at(job, "Periodic").is_object() ||
         (at(job, "ParameterizedJob").is_object() && !flag_at(job, "Dispatched"));
}

void print_jobs(const Json& jobs, bool with_namespace) {
  Rows rows{{"ID", "Namespace", "Type", "Priority", "Status", "Submit Date"}};
  for (const Json& job : items_of(jobs)) {
    rows.push_back({cell(job, "ID"), cell(job, "Namespace"), cell(job, "Type"),
                    cell(job, "Priority"), job_status_cell(job), time_cell(job, "SubmitTime")});
  }
  for (Strings& row : rows) {
    if (!with_namespace) row.erase(row.begin() + 1);
  }
  print_table("", rows.size() > 1 ? rows : Rows{{"No running jobs"}});
}

std::string taints_cell(const Json& node) {
  Strings taints;
  for (const Json& taint : items_at(node, "Taints"))
    taints.push_back(
        model::Taint{text_at(taint, "Key"), text_at(taint, "Value"), text_at(taint, "Effect")}
            .text());
  return join(taints, ", ");
}

void print_nodes(const Json& nodes, bool verbose) {
  Rows rows{{"ID", "Node Pool", "DC", "Name", "Class", "Drain", "Eligibility", "Status"}};
  const bool has_taints = std::ranges::any_of(
      items_of(nodes), [](const Json& node) { return !items_at(node, "Taints").empty(); });
  if (has_taints) rows[0].emplace_back("Taints");
  for (const Json& node : items_of(nodes)) {
    rows.push_back(cells(node, {"NodePool", "Datacenter", "Name", "NodeClass", "Drain",
                                "SchedulingEligibility", "Status"}));
    rows.back().insert(rows.back().begin(), id_cell(node, "ID", verbose));
    if (has_taints) rows.back().push_back(taints_cell(node));
  }
  print_table("", rows.size() > 1 ? rows : Rows{{"No nodes registered"}});
}

void print_map(std::string_view title, const Json& map) {
  if (!map.is_object() || is_empty(map)) return;
  Rows rows;
  for (const auto& entry : map.get_object())
    rows.push_back({entry.key(), to_display_text(entry.value())});
  print_fields(title, rows);
}

std::string wait_cell(const Json& eval) {
  const Duration left =
      parse_instant(text_at(eval, "WaitUntil")).value_or(Instant{}) - os::wall_time();
  return format_duration(std::max(std::chrono::ceil<std::chrono::seconds>(left), 0s)) + " from now";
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

void print_placement_failures(const Json& owner, bool verbose, std::string_view margin) {
  for (const auto& group : fields_at(owner, "FailedTGAllocs")) {
    const Json& failure = group.value();
    const std::int64_t count = integer_at(failure, "CoalescedFailures") + 1;
    print("{}Task Group {} (failed to place {}):\n", margin, quote(group.key()),
          count_of(count, "allocation"));
    if (integer_at(failure, "NodesEvaluated") == 0) {
      print("{}  * No nodes were eligible for evaluation: none is ready in the job's {}\n", margin,
            integer_at(failure, "NodesInPool") == 0 ? "node pool" : "datacenters");
    }
    for (const auto& kind : fields_at(failure, "ClassFiltered"))
      print("{}  * Class {}: {} nodes excluded by filter\n", margin, quote(kind.key()),
            to_text(kind.value()));
    for (const auto& rule : fields_at(failure, "ConstraintFiltered")) {
      print("{}  * Constraint {}: {} nodes excluded by filter\n", margin, quote(rule.key()),
            to_text(rule.value()));
    }
    for (const auto& dimension : fields_at(failure, "DimensionExhausted")) {
      print("{}  * Dimension {} exhausted on {} nodes\n", margin, quote(dimension.key()),
            to_text(dimension.value()));
    }
    print_rejections(items_at(failure, "Nodes"), verbose, margin);
  }
}

void print_reasons(const Json& why, std::size_t most) {
  const std::span<const Json> reasons = items_at(why, "Reasons");
  for (const Json& reason : reasons.first(std::min(most, reasons.size()))) {
    print("  {}: {}\n", text_at(reason, "Code"), text_at(reason, "Message"));
    if (integer_at(reason, "Since") != 0) print("    Since   {}\n", moment_cell(reason, "Since"));
    print("    Until   {}\n",
          integer_at(reason, "Until") != 0 ? moment_cell(reason, "Until") : "no limit");
    if (!text_at(reason, "Remedy").empty()) print("    Remedy  {}\n", text_at(reason, "Remedy"));
  }
  if (reasons.size() > most) print("  There is more: see `drover why`.\n");
}

Status print_waits(Session& session, const std::string& kind, const std::string& id,
                   bool with_starts) {
  constexpr std::size_t kMostShown = 5;
  Result<Json> why = session.get("why/" + net::percent_encode(id), {{"kind", kind}});
  if (!why) return why.error().code == Error::Code::kNotFound ? Status() : Failure(why.error());
  JsonArray lasting;
  for (const Json& reason : items_at(*why, "Reasons")) {
    if ((with_starts || text_at(reason, "Code") != "starting") &&
        text_at(reason, "Code") != "scheduling")
      lasting.push_back(reason);
  }
  if (!lasting.empty()) print_heading("Waiting For");
  print_reasons(JsonObject{{"Reasons", std::move(lasting)}}, kMostShown);
  return {};
}

void print_warnings(const Json& reply) {
  if (const std::string warnings = text_at(reply, "Warnings"); !warnings.empty())
    print("Job Warnings:\n{}\n\n", warnings);
}

}  // namespace drover::cli
