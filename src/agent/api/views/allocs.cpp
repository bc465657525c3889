#include "agent/api/views/views.h"
#include "base/check.h"
#include "base/subnet.h"
#include "model/constraint.h"

namespace drover::api {
namespace {

using namespace model;

std::string_view describe(Cause cause) {
  switch (cause) {
    case Cause::kJobStop: return "alloc not needed as the job is stopped";
    case Cause::kUpdate: return "alloc is being updated due to job update";
    case Cause::kScaleDown: return "alloc not needed due to job update";
    case Cause::kAllocStop: return "alloc is being stopped and replaced on request";
    case Cause::kPreemption: return "alloc is preempted by one of higher priority";
    case Cause::kNodeUnsuited: return "alloc not needed as its node no longer suits the job";
    case Cause::kTaint: return "alloc is evicted by a taint of its node";
    case Cause::kDrain: return "alloc is being migrated";
    case Cause::kRebalance: return "alloc is being moved to rebalance its job";
    case Cause::kDuplicate: return "alloc not needed as another holds its place";
    case Cause::kCanaryDropped: return "canary not needed as its deployment has ended";
    case Cause::kUnhealthy: return "alloc is being replaced as it did not become healthy";
    case Cause::kVerdict: return "alloc not needed as its job or job set has its verdict";
    case Cause::kSetRestart: return "alloc is stopped as its job set starts its job again";
    case Cause::kSuspension: return "alloc is stopped as its job set is suspended";
  }
  UNREACHABLE();
}

std::string_view describe(ClientStatus status) {
  switch (status) {
    case ClientStatus::kPending: return "No tasks have started";
    case ClientStatus::kRunning: return "Tasks are running";
    case ClientStatus::kComplete: return "All tasks have completed";
    case ClientStatus::kFailed: return "Failed tasks";
    case ClientStatus::kLost: return "alloc is lost";
    case ClientStatus::kUnknown: return "alloc is unknown since its node is down";
  }
  UNREACHABLE();
}

std::string_view describe(const Alloc& alloc) {
  const auto* end = std::get_if<Ended>(&alloc.phase);
  switch (end == nullptr ? Mishap::kNone : end->mishap) {
    case Mishap::kNone: return describe(alloc.client_status());
    case Mishap::kNodeDown: return "alloc is lost since its node is down";
    case Mishap::kNodePurged: return "alloc is lost since its node was purged";
    case Mishap::kNodeForgot: return "alloc is lost since its node has no record of it";
    case Mishap::kTimedOut: return "alloc exceeded its max_run_duration";

    case Mishap::kRestored: return "alloc is lost since it is newer than the restored state";
  }
  UNREACHABLE();
}

// Nomad's DesiredStatus and DesiredDescription.
std::pair<std::string_view, std::string_view> desire(const Alloc& alloc) {
  if (alloc.ended_as(Outcome::kLost)) return {"stop", describe(alloc)};
  if (const Stop* stop = alloc.stop())
    return {stop->cause == Cause::kPreemption ? "evict" : "stop", describe(stop->cause)};
  if (alloc.next && alloc.ended_as(Outcome::kFailed))
    return {"stop", "alloc was rescheduled because it failed"};
  return {"run", ""};
}

types::TaskEvent task_event_view(const TaskEvent& event) {
  const auto detail = [&](std::string_view key) {
    const std::string* value = lookup(event.details, key);
    return value == nullptr ? "" : *value;
  };
  const auto number = [&](std::string_view key) {
    return parse_integer<std::int64_t>(detail(key)).value_or(0);
  };
  const auto message_if = [&](std::string_view type) {
    return event.type == type ? std::optional(event.message) : std::nullopt;
  };
  return {.Type = event.type,
          .Time = event.time,
          .DisplayMessage = event.message,
          .Details = event.details,
          .Message = detail("message"),
          .FailsTask = detail("fails_task") == "true",
          .ExitCode = number("exit_code"),
          .Signal = number("signal"),
          .KillTimeout = parse_duration(detail("kill_timeout")).value_or(0s),
          .StartDelay = number("start_delay"),
          .RestartReason = detail("restart_reason"),
          .TaskSignal = detail("task_signal"),
          .DriverError = message_if("Driver Failure"),
          .DriverMessage = message_if("Driver"),
          .DownloadError = message_if("Failed Artifact Download"),
          .SetupError = message_if("Setup Failure")};
}

Named<types::TaskState> task_state_view(const TaskStatus& task) {
  return {task.name,
          {.State = name_of(task.state),
           .Failed = task.failed,
           .Restarts = task.restarts,
           .StartedAt = task.started_at,
           .FinishedAt = task.finished_at,
           .LastRestart = task.last_restart,
           .Events = views_of(task.events, task_event_view)}};
}

std::optional<types::AllocHealth> health_view(const Alloc& alloc) {
  const Trial& trial = alloc.trial;
  if (!trial.deployment) return std::nullopt;
  return types::AllocHealth{.Canary = trial.is_canary,
                            .Timestamp = trial.is_healthy ? trial.judged_at : trial.since,
                            .Healthy = trial.is_healthy,
                            .ModifyIndex = alloc.stamps.modify_index};
}

std::optional<types::StopOrder> stop_view(const Stop* stop) {
  if (stop == nullptr) return std::nullopt;
  return types::StopOrder{.Cause = std::string(name_of(stop->cause)),
                          .Since = stop->since,
                          .Deadline = stop->deadline,
                          .OverrodeBudget = stop->overrode_budget};
}

bool is_migrating(const Alloc& alloc) {
  if (const Stop* stop = alloc.stop())
    return stop->cause == Cause::kDrain || stop->cause == Cause::kRebalance;
  return alloc.move_to || alloc.yields == Yield::kToSurge;
}

std::optional<types::SetMembership> membership_view(const Job& job, const SlotKey& slot) {
  if (!job.job_set) return std::nullopt;
  const int number = member_number(job, slot.group, slot.index);
  return types::SetMembership{.Name = job.job_set->name,
                              .Member = fmt::format("{}-{}", job.id, number),
                              .Rank = job.job_set->in_set.first_rank + number,
                              .Attempt = job.job_set->attempt,
                              .JobAttempt = job.job_set->job_attempt};
}

std::optional<types::Reschedules> reschedules_view(const Alloc& alloc) {
  if (alloc.retries.empty()) return std::nullopt;
  return types::Reschedules{views_of(alloc.retries, [](const Retry& retry) {
    return types::RescheduleEvent{retry.at, retry.delay, retry.failed.text(), retry.node.text()};
  })};
}

types::AllocDns dns_view(const Dns& dns) { return {dns.servers, dns.searches, dns.options}; }

// What one allocation holds on its node.
struct Holdings {
  const Allotment& allotment;
  const Group& group;
  const Node& node;

  [[nodiscard]] int cpu_of(const Task& task) const {
    return task.resources.cores > 0 ? task.resources.cores * node.mhz_per_core : task.resources.cpu;
  }

  [[nodiscard]] types::TaskMemory memory_of(const Task& task) const {
    return {task.resources.memory_mb, allotment.may_burst ? task.resources.memory_max_mb : 0};
  }

  [[nodiscard]] std::vector<types::AllocPort> ports() const {
    return views_of(allotment.ports, [&](const Port& port) {
      return types::AllocPort{port.label,
                              port.value,
                              port.to < 0 ? port.value : port.to,
                              node.address_of(port),
                              resolve(node, port.host_network).value_or(""),
                              port.ignore_collision};
    });
  }

  [[nodiscard]] std::optional<std::vector<types::AllocNetwork>> networks() const {
    const std::vector<types::AllocPort> all = ports();
    const Network& own = group.network();
    if (all.empty() && !own.has_namespace() && !own.dns) return std::nullopt;
    auto first_dynamic = all.begin();
    for (const Network* network : group.all_networks())
      first_dynamic += std::ssize(network->reserved_ports);
    types::AllocNetwork view{node.address,
                             own.has_namespace() ? own.mode : "host",
                             {all.begin(), first_dynamic},
                             {first_dynamic, all.end()},
                             own.hostname};
    if (own.dns) view.DNS = dns_view(*own.dns);
    if (own.cni) view.CNI = types::AllocCni{own.cni->args};
    return std::vector{std::move(view)};
  }

  [[nodiscard]] types::Allotment view() const {
    const auto of_task = [&](const Task& task) -> Named<types::TaskAllotment> {
      const auto cores = allotment.cores_for(group, task);
      return {task.name, {{cpu_of(task), {cores.begin(), cores.end()}}, memory_of(task)}};
    };
    return {views_of(group.tasks, of_task), {allotment.capacity.disk_mb, networks(), ports()}};
  }
};

}  // namespace

types::AllocationStub alloc_stub_view(const Alloc& alloc, const cluster::JobVersion& version,
                                      const Node& node, StubOptions options) {
  const Job& job = version.spec;
  const auto* end = std::get_if<Ended>(&alloc.phase);
  const auto [desired, why_desired] = desire(alloc);
  types::AllocationStub view{
      .ID = alloc.id.text(),
      .EvalID = alloc.eval.text(),
      .Name = alloc_name(job.id, alloc.slot.group, alloc.slot.index),
      .Namespace = job.namespace_,
      .NodeID = alloc.node.text(),
      .NodeName = node.name,
      .JobID = job.id,
      .JobType = job.type,
      .JobVersion = version.number,
      .TaskGroup = alloc.slot.group,
      .DesiredStatus = std::string(desired),
      .DesiredDescription = std::string(why_desired),
      .ClientStatus = name_of(alloc.client_status()),
      .ClientDescription = std::string(describe(alloc)),
      .DeploymentID = alloc.trial.deployment.text(),
      .DeploymentStatus = health_view(alloc),
      .Outcome = end == nullptr ? "" : name_of(end->outcome),
      .Stop = stop_view(alloc.stop()),
      .DesiredTransition = {.Migrate = is_migrating(alloc)},
      .JobSet = membership_view(job, alloc.slot),
      .PreviousAllocation = alloc.previous.text(),
      .NextAllocation = alloc.next.text(),
      .FollowupEvalID = alloc.followup_eval.text(),
      .PreemptedByAllocation = alloc.preempted_by.text(),
      .PreemptedAllocations = views_of(alloc.preempted, std::mem_fn(&Uuid::text)),
      .RescheduleTracker = reschedules_view(alloc)};
  if (const Strings& addresses = alloc.addresses(); !addresses.empty())
    view.NetworkStatus = types::AllocNetworkStatus{
        std::string(kAllocInterface), first_address(addresses), first_address(addresses, false)};
  if (options.task_states) view.TaskStates = views_of(alloc.tasks, task_state_view);
  if (options.resources)
    view.AllocatedResources =
        Holdings{alloc.allotment, *job.find_group(alloc.slot.group), node}.view();
  return stamped(alloc.stamps, std::move(view));
}

types::AllocationStub alloc_stub_view(const cluster::State& state, const Alloc& alloc,
                                      StubOptions options) {
  return alloc_stub_view(alloc, *state.version(alloc.version), state.node(alloc.node)->node,
                         options);
}

types::Allocation alloc_view(const cluster::State& state, const Alloc& alloc, bool is_in_list) {
  const Holdings holdings{alloc.allotment, state.group_of(alloc), state.node(alloc.node)->node};
  const Capacity& held = alloc.allotment.capacity;
  types::Allocation view{alloc_stub_view(state, alloc, {.resources = true})};
  view.SharedResources = {.DiskMB = held.disk_mb, .Networks = holdings.networks()};
  view.Resources = {held.cpu, held.memory_mb, 0, held.disk_mb, holdings.networks()};
  view.AllocModifyIndex = alloc.stamps.modify_index;
  if (!view.NetworkStatus) view.NetworkStatus.emplace();
  if (const Network& own = holdings.group.network(); own.dns)
    view.NetworkStatus->DNS = dns_view(*own.dns);
  for (const Task& task : holdings.group.tasks) {
    const types::TaskMemory memory = holdings.memory_of(task);
    view.Resources.MemoryMaxMB += std::max(memory.MemoryMB, memory.MemoryMaxMB);
    view.TaskResources.push_back(
        {task.name,
         {holdings.cpu_of(task), task.resources.cores, memory.MemoryMB, memory.MemoryMaxMB}});
  }
  view.Job = job_view(state, *state.version(alloc.version));
  if (is_in_list && view.Job.task_groups.size() > 1) {
    view.Job.task_groups = {};
    view.Job.task_groups.edit().push_back(holdings.group);
  }
  return view;
}

}  // namespace drover::api
