#include "programs/drover/starts.h"

#include "formats/drivers/registry.h"
#include "io/os/system.h"
#include "programs/cli/output.h"
#include "programs/cli/tables.h"
#include "programs/drover/reports.h"

namespace drover::cli {
namespace {

constexpr Duration kLongestSilence = 20s;

// The tasks whose start can fail for what is outside the job file, each with its group.
std::set<std::pair<std::string, std::string>> tasks_to_follow(const Json& job) {
  std::set<std::pair<std::string, std::string>> tasks;
  for (const Json& group : items_at(job, "TaskGroups")) {
    for (const Json& task : items_at(group, "Tasks")) {
      const formats::DriverTraits* driver = formats::find_driver(text_at(task, "Driver"));
      if ((driver == nullptr || driver->is_isolated() || !items_at(task, "Artifacts").empty()) &&
          text_at(at(task, "Lifecycle"), "Hook") != "poststop")
        tasks.emplace(text_at(group, "Name"), text_at(task, "Name"));
    }
  }
  return tasks;
}

}  // namespace

StartNarrator::StartNarrator(bool verbose) : verbose_(verbose), last_news_(os::time_since_boot()) {}

void StartNarrator::hear(const Json& alloc, const std::string& task, const Json& state) {
  for (const Json& event : items_at(state, "Events")) {
    const std::string type = text_at(event, "Type");
    const bool is_failure =
        type == "Driver Failure" || type == "Setup Failure" || type == "Failed Artifact Download";
    if (!is_failure && type != "Driver" && type != "Downloading Artifacts") continue;
    has_failed_ = has_failed_ || is_failure;
    if (!said_.emplace(task, text_at(event, "DisplayMessage")).second) continue;
    last_news_ = os::time_since_boot();
    print("    Task {} of {}: {}{}\n", quote(task), quote(id_cell(alloc, "ID", verbose_)),
          is_failure ? type + ": " : "", text_at(event, "DisplayMessage"));
  }
}

bool StartNarrator::is_silent() const {
  return os::time_since_boot() - last_news_ > kLongestSilence;
}

ExitCode follow_starts(Session& session, const Json& job, const std::string& eval) {
  const auto tasks = tasks_to_follow(job);
  if (tasks.empty()) return 0;
  const Json placed = TRY(session.get("evaluation/" + eval));
  if (!text_at(placed, "DeploymentID").empty()) return 0;
  StartNarrator narrator(session.verbose());
  bool is_waiting = false;
  TRY(session.await("evaluation/" + eval + "/allocations", [&](const Json& allocs) {
    is_waiting = false;
    for (const Json& alloc : items_of(allocs)) {
      if (integer_at(alloc, "CreateIndex") < integer_at(placed, "CreateIndex")) continue;
      for (const auto& [group, task] : tasks) {
        if (group != text_at(alloc, "TaskGroup")) continue;
        const Json& state = at(at(alloc, "TaskStates"), task);
        narrator.hear(alloc, task, state);
        is_waiting = is_waiting || (!has_ended(alloc) && at(state, "StartedAt").is_null());
      }
    }
    return !is_waiting || narrator.has_failed() || narrator.is_silent();
  }));
  if (!narrator.has_failed() && !is_waiting) return 0;
  print("==> {}\n",
        narrator.has_failed() ? "A task failed to start" : "Not all tasks have started yet");
  TRY(print_waits(session, "job", text_at(placed, "JobID"), true));
  return narrator.has_failed() ? 1 : 0;
}

}  // namespace drover::cli
