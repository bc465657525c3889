#include "programs/drover/starts.h"

#include "formats/drivers/registry.h"
#include "io/os/system.h"
#include "programs/cli/output.h"
#include "programs/cli/tables.h"
#include "programs/drover/reports.h"

namespace drover::cli {
namespace {

constexpr Duration kLongestSilence = 20s;

// The tasks whose start can fail for reasons outside the job file, each with its group.
std::set<std::pair<std::string, std::string>> tasks_to_follow(const model::Job& job) {
  std::set<std::pair<std::string, std::string>> tasks;
  for (const model::Group& group : job.task_groups) {
    for (const model::Task& task : group.tasks) {
      const formats::DriverTraits* driver = formats::find_driver(task.driver);
      if ((driver == nullptr || driver->is_isolated() || !task.artifacts.empty()) &&
          task.hook() != model::Hook::kPoststop)
        tasks.emplace(group.name, task.name);
    }
  }
  return tasks;
}

}  // namespace

StartNarrator::StartNarrator(bool verbose) : verbose_(verbose), last_news_(os::time_since_boot()) {}

void StartNarrator::hear(const types::AllocationStub& alloc, const std::string& task,
                         const types::TaskState& state) {
  for (const types::TaskEvent& event : state.Events) {
    const std::string& type = event.Type;
    const bool is_failure =
        type == "Driver Failure" || type == "Setup Failure" || type == "Failed Artifact Download";
    if (!is_failure && type != "Driver" && type != "Downloading Artifacts") continue;
    has_failed_ = has_failed_ || is_failure;
    if (!said_.emplace(task, event.DisplayMessage).second) continue;
    last_news_ = os::time_since_boot();
    print("    Task {} of {}: {}{}\n", quote(task), quote(id_cell(alloc.ID, verbose_)),
          is_failure ? type + ": " : "", event.DisplayMessage);
  }
}

bool StartNarrator::is_silent() const {
  return os::time_since_boot() - last_news_ > kLongestSilence;
}

ExitCode follow_starts(Session& session, const model::Job& job, const std::string& eval) {
  const auto tasks = tasks_to_follow(job);
  if (tasks.empty()) return 0;
  const auto placed = TRY(session.get<types::Evaluation>("evaluation/" + eval));
  if (!placed.DeploymentID.empty()) return 0;
  StartNarrator narrator(session.verbose());
  bool is_waiting = false;
  TRY(session.await<std::vector<types::AllocationStub>>(
      "evaluation/" + eval + "/allocations", [&](const std::vector<types::AllocationStub>& allocs) {
        is_waiting = false;
        for (const types::AllocationStub& alloc : allocs) {
          if (alloc.CreateIndex < placed.CreateIndex) continue;
          for (const auto& [group, task] : tasks) {
            if (group != alloc.TaskGroup) continue;
            const types::TaskState* state = find_named(or_empty(alloc.TaskStates), task);
            if (state != nullptr) narrator.hear(alloc, task, *state);
            is_waiting =
                is_waiting || (!has_ended(alloc) && (state == nullptr || !state->StartedAt));
          }
        }
        return !is_waiting || narrator.has_failed() || narrator.is_silent();
      }));
  if (!narrator.has_failed() && !is_waiting) return 0;
  print("==> {}\n",
        narrator.has_failed() ? "A task failed to start" : "Not all tasks have started yet");
  TRY(print_waits(session, "job", placed.JobID, true));
  return narrator.has_failed() ? 1 : 0;
}

}  // namespace drover::cli
