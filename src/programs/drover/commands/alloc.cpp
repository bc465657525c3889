// alloc status, signal, restart and stop.

#include "agent/api/types/receipts.h"
#include "agent/api/types/usage.h"
#include "programs/cli/output.h"
#include "programs/cli/tables.h"
#include "programs/drover/monitor.h"
#include "programs/drover/reports.h"

namespace drover::cli {
namespace {

void print_overview(Session& session, const types::Allocation& alloc) {
  const bool verbose = session.verbose();
  Rows rows{{"ID", cell(alloc.ID)},
            {"Eval ID", id_cell(alloc.EvalID, verbose)},
            {"Name", cell(alloc.Name)},
            {"Node ID", id_cell(alloc.NodeID, verbose)},
            {"Node Name", alloc.NodeName},
            {"Job ID", alloc.JobID},
            {"Job Version", cell(alloc.JobVersion)},
            {"Client Status", alloc.ClientStatus},
            {"Client Description", alloc.ClientDescription},
            {"Desired Status", alloc.DesiredStatus},
            {"Desired Description", alloc.DesiredDescription},
            {"Created", age_cell(alloc.CreateTime, verbose)},
            {"Modified", age_cell(alloc.ModifyTime, verbose)}};
  if (const auto& trial = alloc.DeploymentStatus) {
    const std::string verdict = trial->Healthy == true ? "healthy" : "unhealthy";
    rows.push_back({"Deployment ID", id_cell(alloc.DeploymentID, verbose)});
    rows.push_back({"Deployment Health", trial->Healthy ? verdict : "unset"});
    if (trial->Canary) rows.push_back({"Canary", "true"});
  }
  if (const auto& stop = alloc.Stop) {
    rows.push_back({"Stop Cause", stop->Cause});
    if (!has_ended(alloc)) rows.push_back({"Stop Deadline", format_time(stop->Deadline)});
  }
  if (has_ended(alloc)) rows.push_back({"Outcome", alloc.Outcome});
  for (const auto& [label, id] : {std::pair("Replacement Alloc ID", alloc.NextAllocation),
                                  {"Preempted By", alloc.PreemptedByAllocation}}) {
    if (!id.empty()) rows.push_back({label, id_cell(id, verbose)});
  }
  if (const std::string& id = alloc.FollowupEvalID; !id.empty()) {
    const auto eval = session.get<types::Evaluation>("evaluation/" + id);
    if (eval && eval->Status == "pending")
      rows.push_back({"Reschedule Eligibility", wait_cell(*eval)});
  }
  print_fields("", rows);

  Rows ports{{"Label", "Address"}};
  for (const types::AllocPort& port : or_empty(alloc.AllocatedResources).Shared.Ports) {
    const std::string mapping = port.To > 0 ? " -> " + cell(port.To) : "";
    ports.push_back({port.Label, fmt::format("{}:{}{}", port.HostIP, cell(port.Value), mapping)});
  }
  if (ports.size() > 1) print_table("Allocation Addresses", ports);
}

void print_usage(const types::ResourceUsage& used) {
  const types::MemoryStats& memory = used.MemoryStats;
  const types::CpuStats& cpu = used.CpuStats;
  const auto share = [](double percent) { return fmt::format("{:.2f}%", percent); };
  print_table("Memory Stats", {{"RSS", "Cache", "Swap", "Usage"},
                               {format_bytes(static_cast<double>(memory.RSS)),
                                format_bytes(static_cast<double>(memory.Cache)),
                                format_bytes(static_cast<double>(memory.Swap)),
                                format_bytes(static_cast<double>(memory.Usage))}});
  print_table(
      "CPU Stats",
      {{"Percent", "User Mode", "System Mode", "Throttled Periods", "Throttled Time", "Processes"},
       {share(cpu.Percent), share(cpu.UserMode), share(cpu.SystemMode), cell(cpu.ThrottledPeriods),
        format_duration(cpu.ThrottledTime), cell(used.Processes)}});
}

void print_task(const types::Allocation& alloc, const std::string& name,
                const types::TaskState& state, const types::TaskUsage* usage, bool with_stats) {
  print("\nTask {} is {}\n", quote(name), quote(state.State));
  const types::LegacyTaskResources* found = find_named(alloc.TaskResources, name);
  const auto reserved = found == nullptr ? types::LegacyTaskResources{} : *found;
  std::string cpu = cell(reserved.CPU) + " MHz";
  std::string memory = format_bytes(static_cast<double>(reserved.MemoryMB) * (1U << 20U));
  if (usage != nullptr) {
    const types::ResourceUsage& used = usage->ResourceUsage;
    cpu = fmt::format("{:.0f}/{}", used.CpuStats.TotalTicks, cpu);
    memory = format_bytes(static_cast<double>(used.MemoryStats.RSS)) + "/" + memory;
  }
  print_fields("", {{"CPU", cpu},
                    {"Memory", memory},
                    {"Started At", time_cell(state.StartedAt)},
                    {"Finished At", time_cell(state.FinishedAt)},
                    {"Total Restarts", cell(state.Restarts)},
                    {"Last Restart", time_cell(state.LastRestart)}});
  if (with_stats && usage != nullptr) print_usage(usage->ResourceUsage);
  Rows events{{"Time", "Type", "Description"}};
  for (const types::TaskEvent& event : state.Events) {
    std::string text = event.DisplayMessage;
    if (const std::string* limit = lookup(event.Details, "limited_by");
        limit != nullptr && *limit == "max_kill_timeout")
      text += " (the node's max_kill_timeout)";
    events.insert(events.begin() + 1, {format_time(event.Time), event.Type, text});
  }
  print_table("Recent Events:", events);
}

ExitCode signal(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  TRY(session.put(
      "client/allocation/" + TRY(session.find_alloc(invocation.argument(0))) + "/signal",
      {{"Task", invocation.value("task", invocation.argument(1))},
       {"Signal", invocation.value("s", "SIGKILL")}}));
  print("Sent {}\n", ascii_upper(invocation.value("s", "SIGKILL")));
  return 0;
}

ExitCode restart(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  TRY(session.put(
      "client/allocation/" + TRY(session.find_alloc(invocation.argument(0))) + "/restart",
      {{"TaskName", invocation.value("task", invocation.argument(1))},
       {"AllTasks", invocation.on("all-tasks")}}));
  print("The restart has begun, with the usual grace\n");
  return 0;
}

ExitCode stop_alloc(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const auto reply = TRY(session.put<types::EvalReceipt>(
      "allocation/" + TRY(session.find_alloc(invocation.argument(0))) + "/stop", JsonObject{},
      {{"no_shutdown_delay", invocation.value("no-shutdown-delay")},
       {"now", invocation.value("now")}}));
  return monitor(session, reply.EvalID, invocation);
}

}  // namespace

ExitCode alloc_status(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  if (invocation.arguments().empty()) {
    const Json reply = TRY(session.get_page("allocations", invocation));
    if (invocation.on("json")) return print_json(reply);
    const auto allocs = from_json<std::vector<types::AllocationStub>>(reply);
    print_allocs(allocs, session.verbose());
    return 0;
  }
  const std::string id = TRY(session.find_alloc(invocation.argument(0)));
  const Json reply = TRY(session.get("allocation/" + id));
  if (invocation.on("json")) return print_json(reply);
  const auto alloc = from_json<types::Allocation>(reply);
  print_overview(session, alloc);
  if (invocation.on("short")) return 0;
  // Usage is an extra: the rest is worth showing when the node cannot give it.
  const Result<types::AllocUsage> usage =
      has_ended(alloc) ? types::AllocUsage{}
                       : session.get<types::AllocUsage>("client/allocation/" + id + "/stats");
  for (const auto& [name, state] : or_empty(alloc.TaskStates))
    print_task(alloc, name, state, find_named(or_empty(usage).Tasks, name), invocation.on("stats"));
  return 0;
}

Commands alloc_commands() {
  const Flag task{"task", "NAME", "The same as the TASK argument."};
  return {{"alloc status", "[ALLOC]", "Show an allocation and its tasks' events, or list all", "",
           with_paging({{"short", "", "Leave out the tasks."},
                        {"stats", "", "Show each task's usage in detail."},
                        json_flag(),
                        verbose_flag()}),
           alloc_status},
          {"alloc signal",
           "ALLOC [TASK]",
           "Send a signal to a task's main process",
           "With no TASK, every running task gets it.",
           {{"s", "SIGNAL", "Default: SIGKILL."}, task, verbose_flag()},
           signal},
          {"alloc restart",
           "ALLOC [TASK]",
           "Restart tasks in place",
           "With no TASK, every running task restarts. Each stops by the usual timetable, and "
           "the\nrestart is not charged to its restart policy.",
           {{"all-tasks", "", "Also run the tasks that have finished, such as prestart, again."},
            task,
            verbose_flag()},
           restart},
          {"alloc stop",
           "ALLOC",
           "Stop an allocation, and replace it",
           "This also replaces one that has failed. It exits as `job run` does.",
           {detach_flag(),
            {"now", "", "Kill at once, in order, and skip poststop."},
            {"no-shutdown-delay", "", "Skip shutdown_delay, and keep the grace."},
            verbose_flag()},
           stop_alloc}};
}

}  // namespace drover::cli
