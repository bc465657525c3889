// jobset status and jobset logs.

#include <algorithm>
#include <ranges>

#include "programs/cli/output.h"
#include "programs/cli/tables.h"
#include "programs/drover/job_sets.h"
#include "programs/drover/merged_logs.h"
#include "programs/drover/reports.h"

namespace drover::cli {
namespace {

constexpr std::size_t kMostRows = 50;

void print_some(std::string_view title, Rows rows, bool verbose) {
  if (rows.size() < 2) return;
  const std::size_t hidden = verbose ? 0 : rows.size() - std::min(rows.size(), kMostRows + 1);
  rows.resize(rows.size() - hidden);
  print_table(title, rows);
  if (hidden > 0) print("And {} more: -verbose shows all\n", hidden);
}

std::string jobs_done(const Json& status) {
  std::int64_t done = 0;
  std::size_t all = 0;
  for (const Json& kind : items_at(status, "replicatedJobsStatus")) {
    done += integer_at(kind, "succeeded");
    all += items_at(kind, "jobRestarts").size();
  }
  return fmt::format("{}/{}", done, all);
}

ExitCode list_sets(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const Json sets = TRY(session.get_page("jobsets", invocation));
  if (invocation.on("json")) return print_json(sets);
  Rows rows{{"Name", "Namespace", "State", "Jobs Succeeded", "Members", "Restarts", "Submitted"}};
  for (const Json& set : items_of(sets)) {
    const Json& metadata = at(set, "metadata");
    const Json& status = at(set, "status");
    rows.push_back({cell(metadata, "name"), cell(metadata, "namespace"), cell(status, "state"),
                    jobs_done(status), cell(status, "activeMembers"), cell(status, "restarts"),
                    time_cell(metadata, "creationTimestamp")});
  }
  rows.size() > 1 ? print_table("", rows) : print("No job sets\n");
  return 0;
}

std::string verdict_cell(const Json& status) {
  for (const Json& condition : items_at(status, "conditions")) {
    if (text_at(condition, "type") == text_at(status, "terminalState"))
      return fmt::format("{} ({}): {}", cell(condition, "type"), cell(condition, "reason"),
                         cell(condition, "message"));
  }
  return "";
}

void print_set_summary(const Json& set) {
  const Json& metadata = at(set, "metadata");
  const Json& status = at(set, "status");
  Rows fields{
      {"Name", cell(metadata, "name")},
      {"Namespace", cell(metadata, "namespace")},
      {"Submitted", time_cell(metadata, "creationTimestamp")},
      {"State", cell(status, "state")},
      {"Restarts", fmt::format("{} (maxRestarts is {})", cell(status, "restarts"),
                               integer_at(at(at(set, "spec"), "failurePolicy"), "maxRestarts"))}};
  if (const std::string verdict = verdict_cell(status); !verdict.empty()) {
    fields.push_back({"Verdict", verdict});
    fields.push_back({"Kept Until", at(status, "expirationTime").is_null()
                                        ? "`jobset delete`"
                                        : time_cell(status, "expirationTime")});
  }
  print_fields("", fields);
  Rows attempts{{"Attempt", "Began", "Ended", "Outcome"}};
  for (const Json& attempt : items_at(status, "earlierAttempts"))
    attempts.push_back({cell(attempt, "attempt"), time_cell(attempt, "startTime"),
                        time_cell(attempt, "endTime"), cell(attempt, "cause")});
  attempts.push_back({cell(status, "restarts"), time_cell(status, "attemptStartTime"),
                      time_cell(status, "completionTime"), cell(status, "state")});
  print_table("Attempts", attempts);
}

void print_jobs_of(const Json& status, bool verbose) {
  Rows rows{{"Name", "State", "Active", "Ready", "Succeeded", "Failed", "Restarts", "Reason"}};
  for (const Json& job : items_at(status, "jobs")) {
    rows.push_back(cells(
        job, {"name", "state", "active", "ready", "succeeded", "failed", "restarts", "reason"}));
    rows.back()[4] += "/" + cell(job, "completions");
  }
  print_some("Jobs", std::move(rows), verbose);
}

std::string member_state(const Json& alloc) {
  const std::string cause = text_at(at(alloc, "Stop"), "Cause");
  std::string state = text_at(alloc, has_ended(alloc) ? "Outcome" : "ClientStatus");
  if (!has_ended(alloc) && !cause.empty()) state = "stopping";
  return cause.empty() ? state : fmt::format("{} ({})", state, cause);
}

std::string last_event(const Json& alloc) {
  const Json* last = nullptr;
  for (const auto& task : fields_at(alloc, "TaskStates")) {
    const auto events = std::views::reverse(items_at(task.value(), "Events"));
    const auto own = std::ranges::find_if(events, [&](const Json& event) {
      const std::string type = text_at(event, "Type");
      return !has_ended(alloc) || (!type.ends_with("Restarting") && type != "Killed");
    });
    if (own != events.end() &&
        (last == nullptr || integer_at(*own, "Time") >= integer_at(*last, "Time")))
      last = &*own;
  }
  return last == nullptr ? "" : text_at(*last, "DisplayMessage");
}

// As in "2", or "2.1" once its job has restarted by itself.
std::string attempt_cell(const Json& role) {
  return cell(role, "Attempt") +
         (integer_at(role, "JobAttempt") > 0 ? "." + cell(role, "JobAttempt") : "");
}

// A job in HCL may have groups of other names.
std::string log_label(const Json& alloc) {
  const std::string job = text_at(alloc, "JobID");
  const std::string group = text_at(alloc, "TaskGroup");
  return job.substr(0, job.rfind('-')).ends_with("-" + group) ? job : job + "." + group;
}

// Those that have not ended come first, and then the newest.
void print_members(const Json& allocs, bool verbose) {
  std::vector<const Json*> members;
  for (const Json& alloc : items_of(allocs)) members.push_back(&alloc);
  std::ranges::sort(members, {}, [](const Json* alloc) {
    return std::tuple(has_ended(*alloc), -integer_at(at(*alloc, "JobSet"), "Attempt"),
                      integer_at(at(*alloc, "JobSet"), "Rank"), -integer_at(*alloc, "CreateIndex"));
  });
  Rows rows{{"Member", "Attempt", "Allocation", "Node", "State", "Last Event"}};
  for (const Json* alloc : members) {
    const Json& role = at(*alloc, "JobSet");
    rows.push_back({cell(role, "Member"), attempt_cell(role), id_cell(*alloc, "ID", verbose),
                    cell(*alloc, "NodeName"), member_state(*alloc), last_event(*alloc)});
  }
  print_some("Members", std::move(rows), verbose);
}

Status check_names(SetHandle& set, const Invocation& invocation) {
  if (!invocation.given("group") && !invocation.given("task")) return {};
  const Json status = at(TRY(set.session.get(set.path(), {{"uid", set.uid}})), "status");
  Strings groups;
  Strings tasks;
  for (const Json& name : items_at(status, "groups")) groups.push_back(to_display_text(name));
  for (const Json& name : items_at(status, "tasks")) tasks.push_back(to_display_text(name));
  return check_log_filters("job set", groups, tasks, invocation);
}

ExitCode set_logs(const Invocation& invocation) {
  SetHandle set = TRY(find_set(invocation));
  TRY(check_names(set, invocation));
  return print_merged_logs(set.session, {set.path(), {{"uid", set.uid}}, is_over, log_label},
                           invocation);
}

}  // namespace

ExitCode job_set_status(const Invocation& invocation) {
  if (invocation.arguments().empty()) return list_sets(invocation);
  SetHandle handle = TRY(find_set(invocation));
  const StringMap query{{"uid", handle.uid}};
  const Json set = TRY(handle.session.get(handle.path(), query));
  if (invocation.on("json")) return print_json(set);
  const bool verbose = invocation.on("verbose");
  print_set_summary(set);
  print_jobs_of(at(set, "status"), verbose);
  print_members(TRY(handle.session.get(handle.path("/allocations"), query)), verbose);
  Rows events{{"Time", "Reason", "Message"}};
  for (const Json& event : items_at(at(set, "status"), "events"))
    events.push_back({time_cell(event, "time"), cell(event, "reason"), cell(event, "message")});
  print_some("Events", std::move(events), verbose);
  TRY(print_waits(handle.session, "jobset", handle.name, true));
  return 0;
}

Commands job_set_status_commands() {
  return {
      {"jobset status", "[NAME]",
       "List job sets, or show one's attempts, jobs and members, and what it waits for", "",
       with_paging({json_flag(), verbose_flag()}), job_set_status},
      {"jobset logs", "NAME", "Print the output of all a job set's members, each line labelled",
       "Exits 1 if some log could not be read. A manifest's groups are its replicated jobs, and\n"
       "its tasks are their containers.",
       log_flags("the set is over"), set_logs}};
}

}  // namespace drover::cli
