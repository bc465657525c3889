// operator scheduler get-config and set-config.

#include <algorithm>
#include <array>

#include "programs/cli/output.h"
#include "programs/cli/session.h"
#include "programs/cli/tables.h"

namespace drover::cli {
namespace {

constexpr const char* kRoute = "operator/scheduler/configuration";

struct Switch {
  const char* flag;
  const char* pointer;  // Into the configuration's JSON.
  const char* label;
  const char* help;
};
constexpr std::array kSwitches{
    Switch{"memory-oversubscription", "/MemoryOversubscriptionEnabled", "Memory Oversubscription",
           "Honour memory_max."},
    Switch{"reject-job-registration", "/RejectJobRegistration", "Reject Job Registration",
           "Refuse new jobs, updates and scaling."},
    Switch{"preempt-system-scheduler", "/PreemptionConfig/SystemSchedulerEnabled",
           "Preemption System Scheduler", "System jobs may preempt."},
    Switch{"preempt-service-scheduler", "/PreemptionConfig/ServiceSchedulerEnabled",
           "Preemption Service Scheduler", "Services may preempt."},
    Switch{"preempt-batch-scheduler", "/PreemptionConfig/BatchSchedulerEnabled",
           "Preemption Batch Scheduler", "Batch jobs may preempt."},
    Switch{"preempt-sysbatch-scheduler", "/PreemptionConfig/SysBatchSchedulerEnabled",
           "Preemption SysBatch Scheduler", "Sysbatch jobs may preempt."}};

Result<Json*> find_switch(Json& config, const Switch& which) {
  std::error_code error;
  if (Json* value = config.find_pointer(which.pointer, error)) return value;
  return unavailable("the server's configuration lacks {}", which.pointer);
}

ExitCode get_config(const Invocation& invocation) {
  const Json reply = TRY(TRY(Session::open(invocation)).get(kRoute));
  if (invocation.on("json")) return print_json(reply);
  Json config = at(reply, "SchedulerConfig");
  Rows rows{{"Scheduler Algorithm", cell(config, "SchedulerAlgorithm")}};
  for (const Switch& each : kSwitches)
    rows.push_back({each.label, to_text(*TRY(find_switch(config, each)))});
  rows.push_back({"Modify Index", cell(config, "ModifyIndex")});
  print_fields("", rows);
  return 0;
}

ExitCode set(const Invocation& invocation) {
  const auto is_given = [&](const Switch& each) { return invocation.given(each.flag); };
  if (!invocation.given("scheduler-algorithm") && std::ranges::none_of(kSwitches, is_given))
    return invalid("name a setting to change, such as -scheduler-algorithm=spread");
  Session session = TRY(Session::open(invocation));
  Json config = at(TRY(session.get(kRoute)), "SchedulerConfig");
  for (const Switch& each : kSwitches) {
    Json* value = TRY(find_switch(config, each));
    if (invocation.given(each.flag)) *value = invocation.on(each.flag);
  }
  config.as_object()["SchedulerAlgorithm"] =
      invocation.value("scheduler-algorithm", text_at(config, "SchedulerAlgorithm"));
  const Json reply = TRY(session.put(
      kRoute, config, {{"cas", invocation.value("check-index", cell(config, "ModifyIndex"))}}));
  if (!flag_at(reply, "Updated"))
    return invalid("the configuration has changed since that index, so nothing was set");
  print("Scheduler configuration updated!\n");
  return 0;
}

}  // namespace

Commands scheduler_commands() {
  Flags flags{{"scheduler-algorithm", "NAME", "binpack or spread."},
              {"check-index", "N", "Set it only if its modify index is still N."}};
  for (const Switch& each : kSwitches) flags.push_back({each.flag, "", each.help});
  return {{"operator scheduler get-config",
           "",
           "Show the scheduler's configuration",
           "",
           {json_flag()},
           get_config},
          {"operator scheduler set-config", "", "Change the scheduler's configuration",
           "What is not named stays as it is. Write -flag=false to switch one off.",
           std::move(flags), set}};
}

}  // namespace drover::cli
