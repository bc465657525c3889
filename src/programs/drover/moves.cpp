#include "programs/drover/moves.h"

#include <map>

#include "programs/cli/output.h"
#include "programs/cli/tables.h"
#include "programs/drover/reports.h"

namespace drover::cli {
namespace {

std::string span_cell(const Json& object, std::string_view key) {
  return format_duration(
      std::chrono::ceil<std::chrono::seconds>(Duration(integer_at(object, key))));
}

}  // namespace

void print_forecast(const Json& forecast) {
  Rows rows{{"After", "Allocation", "Name", "From", "To", "Cause"}};
  for (const char* list : {"Moves", "Stops"}) {
    for (const Json& move : items_at(forecast, list)) {
      rows.push_back(
          {span_cell(move, "After"), id_cell(move, "AllocID", false), cell(move, "Name"),
           cell(move, "FromName"), cell(move, "ToName"),
           cell(move, "Cause") + (flag_at(move, "OverridesBudget") ? ", over its budget" : "")});
    }
  }
  print_table("", rows.size() > 1 ? rows : Rows{{"Nothing would move."}});
  for (const Json& unplaced : items_at(forecast, "Unplaced")) {
    print("\nWould not fit, in job {}:\n", quote(text_at(unplaced, "JobID")));
    print_placement_failures(unplaced, false, "  ");
  }
  if (!items_at(forecast, "Blocked").empty()) print("\nBlocked\n");
  print_reasons(JsonObject{{"Reasons", at(forecast, "Blocked")}});
  print("\nIt would {}. Nothing has been changed.\n",
        flag_at(forecast, "Finishes") ? fmt::format("take {} if every stop takes its whole grace",
                                                    span_cell(forecast, "Duration"))
                                      : "not finish by itself");
}

void warn_of_unplaced(const Json& forecast) {
  for (const Json& unplaced : items_at(forecast, "Unplaced")) {
    const std::string prefix =
        fmt::format("{}.{}[", text_at(unplaced, "JobID"), text_at(unplaced, "TaskGroup"));
    const auto spared = std::ranges::count_if(items_at(forecast, "Stops"), [&](const Json& stop) {
      return text_at(stop, "Name").starts_with(prefix) && !flag_at(stop, "OverridesBudget") &&
             text_at(stop, "Namespace") == text_at(unplaced, "Namespace");
    });
    std::string_view fate =
        "and will be stopped with no replacement. A disruption_budget would make the drain wait";
    if (flag_at(unplaced, "HasBudget"))
      fate = spared < integer_at(unplaced, "Count")
                 ? "so the drain will wait for room, up to any deadline"
                 : "and will be stopped with no replacement, which its budget allows";
    print("Warning: {} of group {} in job {} cannot be placed elsewhere, {}\n",
          cell(unplaced, "Count"), quote(text_at(unplaced, "TaskGroup")),
          quote(text_at(unplaced, "JobID")), fate);
  }
}

Status MoveNarrator::follow(const Json& allocs) {
  std::multimap<std::int64_t, const Json*> in_order;
  for (const Json& alloc : items_of(allocs))
    in_order.emplace(integer_at(alloc, "ModifyIndex"), &alloc);
  for (const auto& entry : in_order) {
    const Json& alloc = *entry.second;
    const std::string id = text_at(alloc, "ID");
    if (!has_ended(alloc)) watched_.insert(id);
    if (!watched_.contains(id)) continue;
    const std::string name =
        fmt::format("{} ({})", text_at(alloc, "Name"), id_cell(alloc, "ID", session_.verbose()));
    if (const std::string next = text_at(alloc, "NextAllocation");
        !next.empty() && said_.insert(next).second) {
      const Json successor = TRY(session_.get("allocation/" + next));
      print("    {} moves from {} to {}, as {}\n", name, cell(alloc, "NodeName"),
            cell(successor, "NodeName"), id_cell(successor, "ID", session_.verbose()));
    }
    if (!has_ended(alloc)) continue;
    watched_.erase(id);
    print("    {} has ended on {}: {}{}\n", name, cell(alloc, "NodeName"), cell(alloc, "Outcome"),
          flag_at(at(alloc, "Stop"), "OverrodeBudget") ? ", over its disruption budget" : "");
  }
  return {};
}

Status MoveNarrator::tell_obstacles(const std::string& kind, const std::string& id) {
  const Json why = TRY(session_.get("why/" + net::percent_encode(id), {{"kind", kind}}));
  for (const Json& reason : items_at(why, "Reasons")) {
    const std::string code = text_at(reason, "Code");
    if (code != "starting" && code != "scheduling" && code != "draining" && code != "ineligible" &&
        said_.insert(text_at(reason, "Message")).second)
      print("    Waiting ({}): {}\n", code, text_at(reason, "Message"));
  }
  return {};
}

}  // namespace drover::cli
