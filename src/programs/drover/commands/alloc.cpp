// alloc status, signal, restart and stop.

#include "programs/cli/output.h"
#include "programs/cli/tables.h"
#include "programs/drover/monitor.h"
#include "programs/drover/reports.h"

namespace drover::cli {
namespace {

void print_overview(Session& session, const Json& alloc) {
  const bool verbose = session.verbose();
  Rows rows{{"ID", cell(alloc, "ID")},
            {"Eval ID", id_cell(alloc, "EvalID", verbose)},
            {"Name", cell(alloc, "Name")},
            {"Node ID", id_cell(alloc, "NodeID", verbose)},
            {"Node Name", cell(alloc, "NodeName")},
            {"Job ID", cell(alloc, "JobID")},
            {"Job Version", cell(alloc, "JobVersion")},
            {"Client Status", cell(alloc, "ClientStatus")},
            {"Client Description", cell(alloc, "ClientDescription")},
            {"Desired Status", cell(alloc, "DesiredStatus")},
            {"Desired Description", cell(alloc, "DesiredDescription")},
            {"Created", age_cell(alloc, "CreateTime", verbose)},
            {"Modified", age_cell(alloc, "ModifyTime", verbose)}};
  if (const Json& trial = at(alloc, "DeploymentStatus"); trial.is_object()) {
    const std::string verdict = flag_at(trial, "Healthy") ? "healthy" : "unhealthy";
    rows.push_back({"Deployment ID", id_cell(alloc, "DeploymentID", verbose)});
    rows.push_back({"Deployment Health", at(trial, "Healthy").is_null() ? "unset" : verdict});
    if (flag_at(trial, "Canary")) rows.push_back({"Canary", "true"});
  }
  if (const Json& stop = at(alloc, "Stop"); stop.is_object()) {
    rows.push_back({"Stop Cause", cell(stop, "Cause")});
    if (!has_ended(alloc)) rows.push_back({"Stop Deadline", time_cell(stop, "Deadline")});
  }
  if (has_ended(alloc)) rows.push_back({"Outcome", cell(alloc, "Outcome")});
  for (const auto& [label, key] : {std::pair("Replacement Alloc ID", "NextAllocation"),
                                   {"Preempted By", "PreemptedByAllocation"}}) {
    if (!text_at(alloc, key).empty()) rows.push_back({label, id_cell(alloc, key, verbose)});
  }
  if (const std::string id = text_at(alloc, "FollowupEvalID"); !id.empty()) {
    const Json eval = session.get("evaluation/" + id).value_or(nullptr);
    if (text_at(eval, "Status") == "pending")
      rows.push_back({"Reschedule Eligibility", wait_cell(eval)});
  }
  print_fields("", rows);

  Rows ports{{"Label", "Address"}};
  for (const Json& port : items_at(at(at(alloc, "AllocatedResources"), "Shared"), "Ports")) {
    const std::string mapping = integer_at(port, "To") > 0 ? " -> " + cell(port, "To") : "";
    ports.push_back({cell(port, "Label"),
                     fmt::format("{}:{}{}", cell(port, "HostIP"), cell(port, "Value"), mapping)});
  }
  if (ports.size() > 1) print_table("Allocation Addresses", ports);
}

void print_usage(const Json& used) {
  const Json& memory = at(used, "MemoryStats");
  const Json& cpu = at(used, "CpuStats");
  const auto size = [&](std::string_view key) { return format_bytes(number_at(memory, key)); };
  const auto share = [&](std::string_view key) {
    return fmt::format("{:.2f}%", number_at(cpu, key));
  };
  print_table("Memory Stats", {{"RSS", "Cache", "Swap", "Usage"},
                               {size("RSS"), size("Cache"), size("Swap"), size("Usage")}});
  print_table(
      "CPU Stats",
      {{"Percent", "User Mode", "System Mode", "Throttled Periods", "Throttled Time", "Processes"},
       {share("Percent"), share("UserMode"), share("SystemMode"), cell(cpu, "ThrottledPeriods"),
        format_duration(Duration(integer_at(cpu, "ThrottledTime"))), cell(used, "Processes")}});
}

void print_task(const Json& alloc, const std::string& name, const Json& state, const Json& used,
                bool with_stats) {
  print("\nTask {} is {}\n", quote(name), quote(cell(state, "State")));
  const Json& reserved = at(at(alloc, "TaskResources"), name);
  std::string cpu = cell(reserved, "CPU") + " MHz";
  std::string memory = format_bytes(number_at(reserved, "MemoryMB") * (1U << 20U));
  if (used.is_object()) {
    cpu = fmt::format("{:.0f}/{}", number_at(at(used, "CpuStats"), "TotalTicks"), cpu);
    memory = format_bytes(number_at(at(used, "MemoryStats"), "RSS")) + "/" + memory;
  }
  print_fields("", {{"CPU", cpu},
                    {"Memory", memory},
                    {"Started At", time_cell(state, "StartedAt")},
                    {"Finished At", time_cell(state, "FinishedAt")},
                    {"Total Restarts", cell(state, "Restarts")},
                    {"Last Restart", time_cell(state, "LastRestart")}});
  if (with_stats && used.is_object()) print_usage(used);
  Rows events{{"Time", "Type", "Description"}};
  for (const Json& event : items_at(state, "Events")) {
    std::string text = cell(event, "DisplayMessage");
    if (text_at(at(event, "Details"), "limited_by") == "max_kill_timeout")
      text += " (the node's max_kill_timeout)";
    events.insert(events.begin() + 1, {time_cell(event, "Time"), cell(event, "Type"), text});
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
  const Json reply = TRY(session.put(
      "allocation/" + TRY(session.find_alloc(invocation.argument(0))) + "/stop", JsonObject{},
      {{"no_shutdown_delay", invocation.value("no-shutdown-delay")},
       {"now", invocation.value("now")}}));
  return monitor(session, reply, invocation);
}

}  // namespace

ExitCode alloc_status(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  if (invocation.arguments().empty()) {
    const Json allocs = TRY(session.get_page("allocations", invocation));
    if (invocation.on("json")) return print_json(allocs);
    print_allocs(allocs, session.verbose());
    return 0;
  }
  const std::string id = TRY(session.find_alloc(invocation.argument(0)));
  const Json alloc = TRY(session.get("allocation/" + id));
  if (invocation.on("json")) return print_json(alloc);
  print_overview(session, alloc);
  if (invocation.on("short")) return 0;
  // Usage is an extra: the rest is worth showing when the node cannot give it.
  const Json usage = has_ended(alloc)
                         ? Json()
                         : session.get("client/allocation/" + id + "/stats").value_or(nullptr);
  for (const auto& task : fields_at(alloc, "TaskStates"))
    print_task(alloc, task.key(), task.value(),
               at(at(at(usage, "Tasks"), task.key()), "ResourceUsage"), invocation.on("stats"));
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
