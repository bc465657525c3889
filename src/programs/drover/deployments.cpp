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

std::string progress_of(const Json& group) {
  const std::int64_t canaries = integer_at(group, "DesiredCanaries");
  const bool is_trial = canaries > 0 && !flag_at(group, "Promoted");
  const std::int64_t unhealthy = integer_at(group, "UnhealthyAllocs");
  return fmt::format("{} of {} {}healthy, {} placed{}", cell(group, "HealthyAllocs"),
                     is_trial ? canaries : integer_at(group, "DesiredTotal"),
                     is_trial ? "canaries " : "", cell(group, "PlacedAllocs"),
                     unhealthy > 0 ? fmt::format(", {} unhealthy", unhealthy) : "");
}

// Says each thing once.
class Follower {
 public:
  Follower(Session& session, std::string id) : session_(session), id_(std::move(id)) {}

  Result<Json> to_the_end() {
    std::optional<Duration> lost_at;
    while (true) {
      Result<Json> deployment = session_.await("deployment/" + id_, [&](const Json& now) {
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
  bool has_ended(const Json& deployment) {
    std::int64_t placed = 0;
    for (const auto& group : fields_at(deployment, "TaskGroups")) {
      const std::string line = progress_of(group.value());
      if (std::exchange(progress_[group.key()], line) != line)
        print("    Group {}: {}\n", quote(group.key()), line);
      placed += integer_at(group.value(), "PlacedAllocs");
    }
    const std::string status = text_at(deployment, "Status");
    const bool goes_on = status == "running" || status == "paused";
    const bool is_due = goes_on && os::time_since_boot() - last_asked_ >= 900ms;
    if (status == "failed" || (is_due && placed <= kMostWatched)) tell_of_allocs();
    if (is_due) tell_waits();
    return !goes_on;
  }

  // These two are extras, so an error only leaves them out. They use a copy of the session, which
  // keeps the index that it waits on.
  void tell_of_allocs() {
    const Json allocs = Session(session_).get("deployment/allocations/" + id_).value_or(nullptr);
    for (const Json& alloc : items_of(allocs)) {
      const Json& verdict = at(at(alloc, "DeploymentStatus"), "Healthy");
      if (verdict == true) continue;
      for (const auto& task : fields_at(alloc, "TaskStates"))
        starts_.hear(alloc, task.key(), task.value());
      if (verdict == false && said_.insert(text_at(alloc, "ID")).second)
        print("    Allocation {} is unhealthy: {}\n",
              quote(id_cell(alloc, "ID", session_.verbose())),
              trouble_of(alloc).value_or("it did not become healthy in time (healthy_deadline)"));
    }
  }

  // Only those that have lasted from one look to the next.
  void tell_waits() {
    last_asked_ = os::time_since_boot();
    const Json why =
        Session(session_).get("why/" + id_, {{"kind", "deployment"}}).value_or(nullptr);
    const std::set<std::string> before = std::exchange(waits_, {});
    for (const Json& reason : items_at(why, "Reasons")) {
      const std::string message = text_at(reason, "Message");
      const bool needs_operator =
          text_at(reason, "Code") == "promotion" || text_at(reason, "Code") == "paused";
      const bool is_progress = !needs_operator && message.starts_with("Deployment ");
      waits_.insert(message);
      if (is_progress || !before.contains(message) || !said_.insert(message).second) continue;
      print("    {}{}\n", message, needs_operator ? ": " + text_at(reason, "Remedy") : "");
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

// Null if its failure has caused none.
Result<Json> rollback_of(Session& session, const Json& failed) {
  const Json all = TRY(session.get(job_path(text_at(failed, "JobID"), "/deployments")));
  for (const Json& each : items_of(all)) {
    if (flag_at(each, "IsRollback") &&
        integer_at(each, "JobVersion") == integer_at(failed, "JobVersion") + 1)
      return each;
  }
  return nullptr;
}

}  // namespace

void print_deployments(const Json& deployments, bool verbose) {
  Rows rows{{"ID", "Job ID", "Job Version", "Status", "Description"}};
  for (const Json& each : items_of(deployments)) {
    rows.push_back(cells(each, {"JobID", "JobVersion", "Status", "StatusDescription"}));
    rows.back().insert(rows.back().begin(), id_cell(each, "ID", verbose));
  }
  print_table("", rows.size() > 1 ? rows : Rows{{"No deployments found"}});
}

void print_deployment(std::string_view title, const Json& deployment, bool verbose) {
  print_fields(title, {{"ID", id_cell(deployment, "ID", verbose)},
                       {"Job ID", cell(deployment, "JobID")},
                       {"Job Version", cell(deployment, "JobVersion")},
                       {"Status", cell(deployment, "Status")},
                       {"Description", cell(deployment, "StatusDescription")}});
  Rows rows{{"Task Group", "Auto Revert", "Promoted", "Desired", "Canaries", "Placed", "Healthy",
             "Unhealthy", "Progress Deadline"}};
  for (const auto& entry : fields_at(deployment, "TaskGroups")) {
    const Json& group = entry.value();
    Strings& row =
        rows.emplace_back(cells(group, {"AutoRevert", "Promoted", "DesiredTotal", "DesiredCanaries",
                                        "PlacedAllocs", "HealthyAllocs", "UnhealthyAllocs"}));
    if (integer_at(group, "DesiredCanaries") == 0) row[1] = "N/A";
    row.emplace(row.begin(), entry.key());
    const bool has_deadline = text_at(deployment, "Status") == "running" &&
                              !text_at(group, "RequireProgressBy").starts_with("0001");
    row.push_back(has_deadline ? time_cell(group, "RequireProgressBy") : "N/A");
  }
  print_table("Deployed", rows);
}

std::optional<std::string> trouble_of(const Json& alloc) {
  std::optional<std::string> trouble;
  for (const auto& task : fields_at(alloc, "TaskStates")) {
    bool was_stopped = false;
    for (const Json& event : items_at(task.value(), "Events")) {
      const std::string type = text_at(event, "Type");
      was_stopped = type != "Started" && (was_stopped || type == "Killing");
      if (contains(type, "Fail") || type == "Restart Signaled" ||
          (type == "Terminated" && !was_stopped))
        trouble = fmt::format("task {}: {}: {}", quote(task.key()), type,
                              text_at(event, "DisplayMessage"));
    }
  }
  return trouble;
}

ExitCode follow_deployment(Session& session, const std::string& id) {
  const std::string name = quote(id_cell(JsonObject{{"ID", id}}, "ID", session.verbose()));
  print("==> Monitoring deployment {}\n", name);
  if (isatty(STDOUT_FILENO) == 1)
    print("    It ends by its progress_deadline, and Ctrl-C leaves it running\n");
  const Json last = TRY(Follower(session, id).to_the_end());
  print("==> Deployment {} {}: {}\n", name, text_at(last, "Status"),
        text_at(last, "StatusDescription"));
  if (text_at(last, "Status") == "successful") return 0;
  if (const Json rollback = TRY(rollback_of(session, last)); !rollback.is_null())
    TRY(follow_deployment(session, text_at(rollback, "ID")));
  return 1;
}

}  // namespace drover::cli
