#include "programs/drover/moves.h"

#include <map>

#include "programs/cli/output.h"
#include "programs/cli/tables.h"
#include "programs/drover/reports.h"

namespace drover::cli {
namespace {

std::string span_cell(Duration span) {
  return format_duration(std::chrono::ceil<std::chrono::seconds>(span));
}

}  // namespace

void print_forecast(const types::Forecast& forecast) {
  Rows rows{{"After", "Allocation", "Name", "From", "To", "Cause"}};
  for (const auto* list : {&forecast.Moves, &forecast.Stops}) {
    for (const types::ForecastMove& move : *list) {
      rows.push_back({span_cell(move.After), id_cell(move.AllocID, false), cell(move.Name),
                      move.FromName, or_empty(move.ToName),
                      move.Cause + (move.OverridesBudget ? ", over its budget" : "")});
    }
  }
  print_table("", rows.size() > 1 ? rows : Rows{{"Nothing would move."}});
  for (const types::Unplaced& unplaced : forecast.Unplaced) {
    print("\nWould not fit, in job {}:\n", quote(unplaced.JobID));
    print_placement_failures(unplaced.FailedTGAllocs, false, "  ");
  }
  if (!forecast.Blocked.empty()) print("\nBlocked\n");
  print_reasons(forecast.Blocked);
  print("\nIt would {}. Nothing has been changed.\n",
        forecast.Finishes ? fmt::format("take {} if every stop takes its whole grace",
                                        span_cell(forecast.Duration))
                          : "not finish by itself");
}

void warn_of_unplaced(const types::Forecast& forecast) {
  for (const types::Unplaced& unplaced : forecast.Unplaced) {
    const std::string prefix = fmt::format("{}.{}[", unplaced.JobID, unplaced.TaskGroup);
    const auto spared = std::ranges::count_if(forecast.Stops, [&](const types::ForecastMove& stop) {
      return stop.Name.starts_with(prefix) && !stop.OverridesBudget &&
             stop.Namespace == unplaced.Namespace;
    });
    std::string_view fate =
        "and will be stopped with no replacement. A disruption_budget would make the drain wait";
    if (unplaced.HasBudget)
      fate = spared < unplaced.Count
                 ? "so the drain will wait for room, up to any deadline"
                 : "and will be stopped with no replacement, which its budget allows";
    print("Warning: {} of group {} in job {} cannot be placed elsewhere, {}\n",
          cell(unplaced.Count), quote(unplaced.TaskGroup), quote(unplaced.JobID), fate);
  }
}

Status MoveNarrator::follow(const std::vector<types::AllocationStub>& allocs) {
  std::multimap<std::uint64_t, const types::AllocationStub*> in_order;
  for (const types::AllocationStub& alloc : allocs) in_order.emplace(alloc.ModifyIndex, &alloc);
  for (const auto& entry : in_order) {
    const types::AllocationStub& alloc = *entry.second;
    const std::string& id = alloc.ID;
    if (!has_ended(alloc)) watched_.insert(id);
    if (!watched_.contains(id)) continue;
    const std::string name =
        fmt::format("{} ({})", alloc.Name, id_cell(alloc.ID, session_.verbose()));
    if (const std::string& next = alloc.NextAllocation;
        !next.empty() && said_.insert(next).second) {
      const auto successor = TRY(session_.get<types::AllocationStub>("allocation/" + next));
      print("    {} moves from {} to {}, as {}\n", name, alloc.NodeName, successor.NodeName,
            id_cell(successor.ID, session_.verbose()));
    }
    if (!has_ended(alloc)) continue;
    watched_.erase(id);
    print("    {} has ended on {}: {}{}\n", name, alloc.NodeName, alloc.Outcome,
          or_empty(alloc.Stop).OverrodeBudget ? ", over its disruption budget" : "");
  }
  return {};
}

Status MoveNarrator::tell_obstacles(const std::string& kind, const std::string& id) {
  const auto why =
      TRY(session_.get<types::Why>("why/" + net::percent_encode(id), {{"kind", kind}}));
  for (const types::Reason& reason : why.Reasons) {
    const std::string& code = reason.Code;
    if (code != "starting" && code != "scheduling" && code != "draining" && code != "ineligible" &&
        said_.insert(reason.Message).second)
      print("    Waiting ({}): {}\n", code, reason.Message);
  }
  return {};
}

}  // namespace drover::cli
