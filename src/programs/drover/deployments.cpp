#include "programs/drover/deployments.h"

#include <unistd.h>

#include <set>
#include <thread>

#include "io/os/system.h"
#include "programs/cli/output.h"
#include "programs/cli/tables.h"
#include "programs/drover/starts.h"

namespace drover::cli {
namespace {

constexpr Duration kLongestOutage = 10min;
constexpr std::int64_t kMostWatched = 500;  // More allocations are too many to read every second.

std::string progress_of(const types::Rollout& group) {
  const std::int64_t canaries = group.DesiredCanaries;
  const bool is_trial = canaries > 0 && !group.Promoted;
  const std::int64_t unhealthy = group.UnhealthyAllocs;
  return fmt::format("{} of {} {}healthy, {} placed{}", cell(group.HealthyAllocs),
                     is_trial ? canaries : group.DesiredTotal, is_trial ? "canaries " : "",
                     cell(group.PlacedAllocs),
                     unhealthy > 0 ? fmt::format(", {} unhealthy", unhealthy) : "");
}

// Prints a deployment's progress, and never repeats a message.
class Follower {
 public:
  Follower(Session& session, std::string id) : session_(session), id_(std::move(id)) {}

  Result<types::Deployment> to_the_end() {
    std::optional<Duration> lost_at;
    while (true) {
      auto deployment =
          session_.await<types::Deployment>("deployment/" + id_, [&](const types::Deployment& now) {
            lost_at.reset();
            return has_ended(now);
          });
      if (deployment || deployment.error().code != Error::Code::kUnavailable) return deployment;
      if (!lost_at) {
        complain("    The deployment goes on, and so does this: {}\n", deployment.error().message);
        lost_at = os::time_since_boot();
      }
      if (os::time_since_boot() - *lost_at > kLongestOutage) return deployment;
      std::this_thread::sleep_for(500ms);
    }
  }

 private:
  bool has_ended(const types::Deployment& deployment) {
    std::int64_t placed = 0;
    for (const auto& group : deployment.TaskGroups) {
      const std::string line = progress_of(group.value);
      if (std::exchange(progress_[group.name], line) != line)
        print("    Group {}: {}\n", quote(group.name), line);
      placed += group.value.PlacedAllocs;
    }
    const std::string& status = deployment.Status;
    const bool goes_on = status == "running" || status == "paused";
    const bool is_due = goes_on && os::time_since_boot() - last_asked_ >= 900ms;
    if (status == "failed" || (is_due && placed <= kMostWatched)) tell_of_allocs();
    if (is_due) tell_waits();
    return !goes_on;
  }

  // tell_of_allocs() and tell_waits() are optional, so they ignore errors. They use a copy of the
  // session, so that the original keeps the index that it waits on.
  void tell_of_allocs() {
    const auto allocs =
        Session(session_).get<std::vector<types::AllocationStub>>("deployment/allocations/" + id_);
    for (const types::AllocationStub& alloc : or_empty(allocs)) {
      const std::optional<bool> verdict = or_empty(alloc.DeploymentStatus).Healthy;
      if (verdict == true) continue;
      for (const auto& task : or_empty(alloc.TaskStates))
        starts_.hear(alloc, task.name, task.value);
      if (verdict == false && said_.insert(alloc.ID).second)
        print("    Allocation {} is unhealthy: {}\n", quote(id_cell(alloc.ID, session_.verbose())),
              trouble_of(alloc).value_or("it did not become healthy in time (healthy_deadline)"));
    }
  }

  // Prints only the waits that have lasted from one poll to the next.
  void tell_waits() {
    last_asked_ = os::time_since_boot();
    const auto why = Session(session_).get<types::Why>("why/" + id_, {{"kind", "deployment"}});
    const std::set<std::string> before = std::exchange(waits_, {});
    for (const types::Reason& reason : or_empty(why).Reasons) {
      const std::string& message = reason.Message;
      const bool needs_operator = reason.Code == "promotion" || reason.Code == "paused";
      const bool is_progress = !needs_operator && message.starts_with("Deployment ");
      waits_.insert(message);
      if (is_progress || !before.contains(message) || !said_.insert(message).second) continue;
      print("    {}{}\n", message, needs_operator ? ": " + reason.Remedy : "");
    }
  }

  Session& session_;
  std::string id_;
  StringMap progress_;
  StartNarrator starts_{session_.verbose()};
  Duration last_asked_{};
  std::set<std::string> waits_;
  std::set<std::string> said_;
};

// The rollback that the failed deployment has caused, if any.
Result<std::optional<types::Deployment>> rollback_of(Session& session,
                                                     const types::Deployment& failed) {
  const auto all =
      TRY(session.get<std::vector<types::Deployment>>(job_path(failed.JobID, "/deployments")));
  for (const types::Deployment& each : all) {
    if (each.IsRollback && each.JobVersion == failed.JobVersion + 1) return each;
  }
  return std::nullopt;
}

}  // namespace

void print_deployments(const std::vector<types::Deployment>& deployments, bool verbose) {
  Rows rows{{"ID", "Job ID", "Job Version", "Status", "Description"}};
  for (const types::Deployment& each : deployments) {
    rows.push_back({id_cell(each.ID, verbose), each.JobID, cell(each.JobVersion), each.Status,
                    each.StatusDescription});
  }
  print_table("", rows.size() > 1 ? rows : Rows{{"No deployments found"}});
}

void print_deployment(std::string_view title, const types::Deployment& deployment, bool verbose) {
  print_fields(title, {{"ID", id_cell(deployment.ID, verbose)},
                       {"Job ID", deployment.JobID},
                       {"Job Version", cell(deployment.JobVersion)},
                       {"Status", deployment.Status},
                       {"Description", deployment.StatusDescription}});
  Rows rows{{"Task Group", "Auto Revert", "Promoted", "Desired", "Canaries", "Placed", "Healthy",
             "Unhealthy", "Progress Deadline"}};
  for (const auto& [name, group] : deployment.TaskGroups) {
    const bool has_deadline =
        deployment.Status == "running" && !group.RequireProgressBy.starts_with("0001");
    rows.push_back({name, cell(group.AutoRevert),
                    group.DesiredCanaries == 0 ? "N/A" : cell(group.Promoted),
                    cell(group.DesiredTotal), cell(group.DesiredCanaries), cell(group.PlacedAllocs),
                    cell(group.HealthyAllocs), cell(group.UnhealthyAllocs),
                    has_deadline ? time_cell(group.RequireProgressBy) : "N/A"});
  }
  print_table("Deployed", rows);
}

std::optional<std::string> trouble_of(const types::AllocationStub& alloc) {
  std::optional<std::string> trouble;
  for (const auto& task : or_empty(alloc.TaskStates)) {
    bool was_stopped = false;
    for (const types::TaskEvent& event : task.value.Events) {
      const std::string& type = event.Type;
      was_stopped = type != "Started" && (was_stopped || type == "Killing");
      if (contains(type, "Fail") || type == "Restart Signaled" ||
          (type == "Terminated" && !was_stopped))
        trouble = fmt::format("task {}: {}: {}", quote(task.name), type, event.DisplayMessage);
    }
  }
  return trouble;
}

ExitCode follow_deployment(Session& session, const std::string& id) {
  const std::string name = quote(id_cell(id, session.verbose()));
  print("==> Monitoring deployment {}\n", name);
  if (isatty(STDOUT_FILENO) == 1)
    print("    It ends by its progress_deadline, and Ctrl-C leaves it running\n");
  const types::Deployment last = TRY(Follower(session, id).to_the_end());
  print("==> Deployment {} {}: {}\n", name, last.Status, last.StatusDescription);
  if (last.Status == "successful") return 0;
  if (const auto rollback = TRY(rollback_of(session, last)))
    TRY(follow_deployment(session, rollback->ID));
  return 1;
}

}  // namespace drover::cli
