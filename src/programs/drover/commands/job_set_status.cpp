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

std::string jobs_done(const types::SetStatus& status) {
  std::int64_t done = 0;
  std::size_t all = 0;
  for (const types::ReplicatedJobStatus& kind : or_empty(status.replicatedJobsStatus)) {
    done += kind.succeeded;
    all += kind.jobRestarts.size();
  }
  return fmt::format("{}/{}", done, all);
}

ExitCode list_sets(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const Json reply = TRY(session.get_page("jobsets", invocation));
  if (invocation.on("json")) return print_json(reply);
  const auto sets = from_json<std::vector<types::JobSet>>(reply);
  Rows rows{{"Name", "Namespace", "State", "Jobs Succeeded", "Members", "Restarts", "Submitted"}};
  for (const types::JobSet& set : sets) {
    const types::SetMetadata& metadata = set.metadata;
    const types::SetStatus& status = set.status;
    rows.push_back({metadata.name, metadata.namespace_, status.state, jobs_done(status),
                    cell(or_empty(status.activeMembers)), cell(status.restarts),
                    time_cell(metadata.creationTimestamp)});
  }
  print_table("", rows.size() > 1 ? rows : Rows{{"No job sets"}});
  return 0;
}

std::string verdict_cell(const types::SetStatus& status) {
  for (const types::SetCondition& condition : status.conditions) {
    if (condition.type == status.terminalState)
      return fmt::format("{} ({}): {}", condition.type, condition.reason, condition.message);
  }
  return "";
}

void print_set_summary(const types::JobSet& set) {
  const types::SetMetadata& metadata = set.metadata;
  const types::SetStatus& status = set.status;
  Rows fields{{"Name", metadata.name},
              {"Namespace", metadata.namespace_},
              {"Submitted", time_cell(metadata.creationTimestamp)},
              {"State", status.state},
              {"Restarts", fmt::format("{} (maxRestarts is {})", cell(status.restarts),
                                       integer_at(at(set.spec, "failurePolicy"), "maxRestarts"))}};
  if (const std::string verdict = verdict_cell(status); !verdict.empty()) {
    fields.push_back({"Verdict", verdict});
    fields.push_back({"Kept Until", !status.expirationTime ? "`jobset delete`"
                                                           : time_cell(status.expirationTime)});
  }
  print_fields("", fields);
  Rows attempts{{"Attempt", "Began", "Ended", "Outcome"}};
  for (const types::SetAttempt& attempt : status.earlierAttempts)
    attempts.push_back({cell(attempt.attempt), time_cell(attempt.startTime),
                        time_cell(attempt.endTime), attempt.cause});
  attempts.push_back({cell(status.restarts), time_cell(status.attemptStartTime),
                      time_cell(status.completionTime), status.state});
  print_table("Attempts", attempts);
}

void print_jobs_of(const types::SetStatus& status, bool verbose) {
  Rows rows{{"Name", "State", "Active", "Ready", "Succeeded", "Failed", "Restarts", "Reason"}};
  for (const types::ChildJob& job : or_empty(status.jobs)) {
    rows.push_back({job.name, job.state, cell(job.active), cell(job.ready), cell(job.succeeded),
                    cell(job.failed), cell(job.restarts), job.reason});
    rows.back()[4] += "/" + cell(job.completions);
  }
  print_some("Jobs", std::move(rows), verbose);
}

std::string member_state(const types::AllocationStub& alloc) {
  const std::string cause = or_empty(alloc.Stop).Cause;
  std::string state = has_ended(alloc) ? cell(alloc.Outcome) : cell(alloc.ClientStatus);
  if (!has_ended(alloc) && !cause.empty()) state = "stopping";
  return cause.empty() ? state : fmt::format("{} ({})", state, cause);
}

std::string last_event(const types::AllocationStub& alloc) {
  const types::TaskEvent* last = nullptr;
  for (const auto& task : or_empty(alloc.TaskStates)) {
    const auto events = std::views::reverse(task.value.Events);
    const auto own = std::ranges::find_if(events, [&](const types::TaskEvent& event) {
      const std::string& type = event.Type;
      return !has_ended(alloc) || (!type.ends_with("Restarting") && type != "Killed");
    });
    if (own != events.end() && (last == nullptr || own->Time >= last->Time)) last = &*own;
  }
  return last == nullptr ? "" : last->DisplayMessage;
}

// As in "2", or "2.1" once its job has restarted by itself.
std::string attempt_cell(const types::SetMembership& role) {
  return cell(role.Attempt) + (role.JobAttempt > 0 ? "." + cell(role.JobAttempt) : "");
}

// A job in HCL may have groups of other names.
std::string log_label(const types::AllocationStub& alloc) {
  const std::string& job = alloc.JobID;
  const std::string& group = alloc.TaskGroup;
  return job.substr(0, job.rfind('-')).ends_with("-" + group) ? job : job + "." + group;
}

// Those that have not ended come first, and then the newest.
void print_members(const std::vector<types::AllocationStub>& allocs, bool verbose) {
  std::vector<const types::AllocationStub*> members;
  members.reserve(allocs.size());
  for (const types::AllocationStub& alloc : allocs) members.push_back(&alloc);
  std::ranges::sort(members, {}, [](const types::AllocationStub* alloc) {
    return std::tuple(has_ended(*alloc), -or_empty(alloc->JobSet).Attempt,
                      or_empty(alloc->JobSet).Rank, ~alloc->CreateIndex);
  });
  Rows rows{{"Member", "Attempt", "Allocation", "Node", "State", "Last Event"}};
  for (const types::AllocationStub* alloc : members) {
    const types::SetMembership& role = or_empty(alloc->JobSet);
    rows.push_back({role.Member, attempt_cell(role), id_cell(alloc->ID, verbose), alloc->NodeName,
                    member_state(*alloc), last_event(*alloc)});
  }
  print_some("Members", std::move(rows), verbose);
}

Status check_names(SetHandle& set, const Invocation& invocation) {
  if (!invocation.given("group") && !invocation.given("task")) return {};
  const types::SetStatus status =
      TRY(set.session.get<types::JobSet>(set.path(), {{"uid", set.uid}})).status;
  return check_log_filters("job set", or_empty(status.groups), or_empty(status.tasks), invocation);
}

ExitCode set_logs(const Invocation& invocation) {
  SetHandle set = TRY(find_set(invocation));
  TRY(check_names(set, invocation));
  const auto has_ended = [](const Json& reply) { return is_over(from_json<types::JobSet>(reply)); };
  return print_merged_logs(set.session, {set.path(), {{"uid", set.uid}}, has_ended, log_label},
                           invocation);
}

}  // namespace

ExitCode job_set_status(const Invocation& invocation) {
  if (invocation.arguments().empty()) return list_sets(invocation);
  SetHandle handle = TRY(find_set(invocation));
  const StringMap query{{"uid", handle.uid}};
  const Json reply = TRY(handle.session.get(handle.path(), query));
  if (invocation.on("json")) return print_json(reply);
  const auto set = from_json<types::JobSet>(reply);
  const bool verbose = invocation.on("verbose");
  print_set_summary(set);
  print_jobs_of(set.status, verbose);
  print_members(TRY(handle.session.get<std::vector<types::AllocationStub>>(
                    handle.path("/allocations"), query)),
                verbose);
  Rows events{{"Time", "Reason", "Message"}};
  for (const types::SetEvent& event : set.status.events)
    events.push_back({time_cell(event.time), event.reason, event.message});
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
