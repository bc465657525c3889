// operator scheduler get-config and set-config.

#include <algorithm>
#include <array>

#include "agent/api/types/receipts.h"
#include "agent/api/types/settings.h"
#include "programs/cli/output.h"
#include "programs/cli/session.h"
#include "programs/cli/tables.h"

namespace drover::cli {
namespace {

constexpr const char* kRoute = "operator/scheduler/configuration";

struct Switch {
  const char* flag;
  bool& (*in)(model::SchedulerConfig&);
  const char* label;
  const char* help;
};
template <bool model::SchedulerConfig::* Member>
bool& own(model::SchedulerConfig& config) {
  return config.*Member;
}

template <bool model::PreemptionConfig::* Member>
bool& preemption(model::SchedulerConfig& config) {
  return config.preemption_config.*Member;
}

constexpr std::array kSwitches{
    Switch{"memory-oversubscription", own<&model::SchedulerConfig::memory_oversubscription_enabled>,
           "Memory Oversubscription", "Honour memory_max."},
    Switch{"reject-job-registration", own<&model::SchedulerConfig::reject_job_registration>,
           "Reject Job Registration", "Refuse new jobs, updates and scaling."},
    Switch{"preempt-system-scheduler",
           preemption<&model::PreemptionConfig::system_scheduler_enabled>,
           "Preemption System Scheduler", "System jobs may preempt."},
    Switch{"preempt-service-scheduler",
           preemption<&model::PreemptionConfig::service_scheduler_enabled>,
           "Preemption Service Scheduler", "Services may preempt."},
    Switch{"preempt-batch-scheduler", preemption<&model::PreemptionConfig::batch_scheduler_enabled>,
           "Preemption Batch Scheduler", "Batch jobs may preempt."},
    Switch{"preempt-sysbatch-scheduler",
           preemption<&model::PreemptionConfig::sys_batch_scheduler_enabled>,
           "Preemption SysBatch Scheduler", "Sysbatch jobs may preempt."}};

ExitCode get_config(const Invocation& invocation) {
  const Json reply = TRY(TRY(Session::open(invocation)).get(kRoute));
  if (invocation.on("json")) return print_json(reply);
  types::SchedulerConfig config = from_json<types::Settings>(reply).SchedulerConfig;
  Rows rows{{"Scheduler Algorithm", config.scheduler_algorithm}};
  for (const Switch& each : kSwitches) rows.push_back({each.label, cell(each.in(config))});
  rows.push_back({"Modify Index", cell(config.ModifyIndex)});
  print_fields("", rows);
  return 0;
}

// The server turns off what a request leaves out, so a newer one's other keys must go back to it.
void overlay(Json& whole, const Json& known) {
  if (!whole.is_object() || !known.is_object()) {
    whole = known;
    return;
  }
  for (const auto& member : known.get_object())
    overlay(whole.get_object()[member.key()], member.value());
}

ExitCode set(const Invocation& invocation) {
  const auto is_given = [&](const Switch& each) { return invocation.given(each.flag); };
  if (!invocation.given("scheduler-algorithm") && std::ranges::none_of(kSwitches, is_given))
    return invalid("name a setting to change, such as -scheduler-algorithm=spread");
  Session session = TRY(Session::open(invocation));
  Json whole = at(TRY(session.get(kRoute)), "SchedulerConfig");
  auto config = from_json<types::SchedulerConfig>(whole);
  for (const Switch& each : kSwitches) {
    if (invocation.given(each.flag)) each.in(config) = invocation.on(each.flag);
  }
  config.scheduler_algorithm = invocation.value("scheduler-algorithm", config.scheduler_algorithm);
  overlay(whole, TRY(parse_json(json_text(config))));
  const auto reply = TRY(session.put<types::SettingsReceipt>(
      kRoute, whole, {{"cas", invocation.value("check-index", cell(config.ModifyIndex))}}));
  if (!reply.Updated)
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
