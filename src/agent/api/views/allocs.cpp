#include "agent/api/views/views.h"
#include "base/check.h"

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

void write_retry(JsonWriter& out, const Retry& retry) {
  out.object([&] {
    out.field("RescheduleTime", retry.at)
        .field("Delay", retry.delay)
        .field("PrevAllocID", retry.failed)
        .field("PrevNodeID", retry.node);
  });
}

void write_time(JsonWriter& out, std::string_view name, const std::optional<Instant>& time) {
  time ? out.field(name, format_instant(*time)) : out.field(name, nullptr);
}

// Nomad repeats some of an event's details as typed fields of their own.
void write_task_event(JsonWriter& out, const TaskEvent& event) {
  const auto detail = [&](std::string_view key) {
    const std::string* value = lookup(event.details, key);
    return value == nullptr ? std::string_view() : *value;
  };
  const auto number = [&](std::string_view key) {
    return parse_integer<std::int64_t>(detail(key)).value_or(0);
  };
  out.object([&] {
    out.field("Type", event.type)
        .field("Time", event.time)
        .field("DisplayMessage", event.message)
        .field("Details", event.details)
        .field("Message", detail("message"))
        .field("FailsTask", detail("fails_task") == "true")
        .field("ExitCode", number("exit_code"))
        .field("Signal", number("signal"))
        .field("KillTimeout", parse_duration(detail("kill_timeout")).value_or(0s))
        .field("StartDelay", number("start_delay"))
        .field("RestartReason", detail("restart_reason"))
        .field("TaskSignal", detail("task_signal"));
    if (event.type == "Driver Failure") out.field("DriverError", event.message);
    if (event.type == "Driver") out.field("DriverMessage", event.message);
    if (event.type == "Failed Artifact Download") out.field("DownloadError", event.message);
    if (event.type == "Setup Failure") out.field("SetupError", event.message);
  });
}

void write_task_states(JsonWriter& out, const Alloc& alloc) {
  out.object("TaskStates", [&] {
    for (const TaskStatus& task : alloc.tasks) {
      out.object(task.name, [&] {
        out.field("State", name_of(task.state))
            .field("Failed", task.failed)
            .field("Restarts", task.restarts);
        write_time(out, "StartedAt", task.started_at);
        write_time(out, "FinishedAt", task.finished_at);
        write_time(out, "LastRestart", task.last_restart);
        out.key("Events").array(task.events,
                                [&](const TaskEvent& event) { write_task_event(out, event); });
      });
    }
  });
}

// The views of one allocation, which share its job, group and node.
class AllocView {
 public:
  AllocView(JsonWriter& out, const Alloc& alloc, const cluster::JobVersion& version,
            const Node& node)
      : out_(out),
        alloc_(alloc),
        version_(version),
        group_(*version.spec.find_group(alloc.slot.group)),
        node_(node) {}

  void write_common() const {
    const Stop* stop = alloc_.stop();
    const Job& job = version_.spec;
    out_.field("ID", alloc_.id)
        .field("EvalID", alloc_.eval)
        .field("Name", alloc_name(job.id, alloc_.slot.group, alloc_.slot.index))
        .field("Namespace", job.namespace_)
        .field("NodeID", alloc_.node)
        .field("NodeName", node_.name)
        .field("JobID", job.id)
        .field("JobType", job.type)
        .field("JobVersion", version_.number)
        .field("TaskGroup", alloc_.slot.group)
        .field("DesiredStatus", desire(alloc_).first)
        .field("DesiredDescription", desire(alloc_).second)
        .field("ClientStatus", name_of(alloc_.client_status()))
        .field("ClientDescription", describe(alloc_))
        .field("DeploymentID", alloc_.trial.deployment);
    write_trial();
    const auto* end = std::get_if<Ended>(&alloc_.phase);
    out_.field("Outcome", end == nullptr ? "" : name_of(end->outcome));
    out_.key("Stop");
    stop == nullptr ? out_.value(nullptr) : out_.object([&] {
      out_.field("Cause", name_of(stop->cause))
          .field("Since", stop->since)
          .field("Deadline", stop->deadline)
          .field("OverrodeBudget", stop->overrode_budget);
    });
    out_.object("DesiredTransition", [&] {
      out_.field("Migrate", stop == nullptr
                                ? alloc_.move_to || alloc_.yields == Yield::kToSurge
                                : stop->cause == Cause::kDrain || stop->cause == Cause::kRebalance);
    });
    write_membership();
    write_links();
    write_stamps(out_, alloc_.stamps);
  }

  void write_membership() const {
    const Job& job = version_.spec;
    if (!job.job_set) return;
    const int number = member_number(job, alloc_.slot.group, alloc_.slot.index);
    out_.object("JobSet", [&] {
      out_.field("Name", job.job_set->name)
          .field("Member", fmt::format("{}-{}", job.id, number))
          .field("Rank", job.job_set->in_set.first_rank + number)
          .field("Attempt", job.job_set->attempt)
          .field("JobAttempt", job.job_set->job_attempt);
    });
  }

  void write_allocated_resources() const {
    out_.object("AllocatedResources", [&] {
      out_.object("Tasks", [&] {
        for (const Task& task : group_.tasks) {
          out_.object(task.name, [&] {
            out_.object("Cpu", [&] {
              out_.field("CpuShares", cpu_of(task));
              out_.key("ReservedCores")
                  .array(alloc_.allotment.cores_for(group_, task),
                         [&](int core) { out_.value(core); });
            });
            out_.object("Memory", [&] { write_memory(task); });
          });
        }
      });
      out_.object("Shared", [&] {
        out_.field("DiskMB", alloc_.allotment.capacity.disk_mb);
        write_networks();
        write_ports("Ports", alloc_.allotment.ports);
      });
    });
  }

  // The older forms, without which Nomad's command line crashes.
  void write_legacy_resources() const {
    out_.object("Resources", [&] {
      out_.field("CPU", alloc_.allotment.capacity.cpu)
          .field("MemoryMB", alloc_.allotment.capacity.memory_mb)
          .field("DiskMB", alloc_.allotment.capacity.disk_mb);
      write_networks();
    });
    out_.object("TaskResources", [&] {
      for (const Task& task : group_.tasks) {
        out_.object(task.name, [&] {
          out_.field("CPU", cpu_of(task)).field("Cores", task.resources.cores);
          write_memory(task);
        });
      }
    });
  }

 private:
  [[nodiscard]] int cpu_of(const Task& task) const {
    return task.resources.cores > 0 ? task.resources.cores * node_.mhz_per_core
                                    : task.resources.cpu;
  }

  void write_memory(const Task& task) const {
    out_.field("MemoryMB", task.resources.memory_mb)
        .field("MemoryMaxMB", alloc_.allotment.may_burst ? task.resources.memory_max_mb : 0);
  }

  void write_trial() const {
    const Trial& trial = alloc_.trial;
    out_.key("DeploymentStatus");
    !trial.deployment ? out_.value(nullptr) : out_.object([&] {
      out_.field("Canary", trial.is_canary)
          .field("Timestamp", format_instant(trial.is_healthy ? trial.judged_at : trial.since));
      trial.is_healthy ? out_.field("Healthy", *trial.is_healthy) : out_.field("Healthy", nullptr);
    });
  }

  void write_links() const {
    out_.field("PreviousAllocation", alloc_.previous)
        .field("NextAllocation", alloc_.next)
        .field("FollowupEvalID", alloc_.followup_eval)
        .field("PreemptedByAllocation", alloc_.preempted_by);
    out_.key("PreemptedAllocations").array(alloc_.preempted, [&](Uuid id) { out_.value(id); });
    out_.key("RescheduleTracker");
    alloc_.retries.empty() ? out_.value(nullptr) : out_.object([&] {
      out_.key("Events").array(alloc_.retries,
                               [&](const Retry& retry) { write_retry(out_, retry); });
    });
  }

  void write_ports(std::string_view name, const std::vector<Port>& ports) const {
    out_.key(name).array(ports, [&](const Port& port) {
      out_.object([&] {
        out_.field("Label", port.label)
            .field("Value", port.value)
            .field("To", port.to)
            .field("HostIP", node_.address)
            .field("HostNetwork", port.host_network);
      });
    });
  }

  void write_networks() const {
    if (alloc_.allotment.ports.empty()) return;
    auto first_dynamic = alloc_.allotment.ports.begin();
    for (const Network* network : group_.all_networks())
      first_dynamic += std::ssize(network->reserved_ports);
    out_.key("Networks").array([&] {
      out_.object([&] {
        out_.field("IP", node_.address).field("Mode", "host");
        write_ports("ReservedPorts", {alloc_.allotment.ports.begin(), first_dynamic});
        write_ports("DynamicPorts", {first_dynamic, alloc_.allotment.ports.end()});
      });
    });
  }

  JsonWriter& out_;
  const Alloc& alloc_;
  const cluster::JobVersion& version_;
  const Group& group_;
  const Node& node_;
};

}  // namespace

void write_stamps(JsonWriter& out, const Stamps& stamps) {
  out.field("CreateIndex", stamps.create_index)
      .field("ModifyIndex", stamps.modify_index)
      .field("CreateTime", stamps.create_time)
      .field("ModifyTime", stamps.modify_time);
}

void write_alloc_stub(JsonWriter& out, const cluster::State& state, const Alloc& alloc,
                      StubOptions options) {
  write_alloc_stub(out, alloc, *state.version(alloc.version), state.node(alloc.node)->node,
                   options);
}

void write_alloc_stub(JsonWriter& out, const Alloc& alloc, const cluster::JobVersion& version,
                      const Node& node, StubOptions options) {
  const AllocView view(out, alloc, version, node);
  out.object([&] {
    view.write_common();
    if (options.task_states) write_task_states(out, alloc);
    if (options.resources) view.write_allocated_resources();
  });
}

void write_alloc(JsonWriter& out, const cluster::State& state, const Alloc& alloc,
                 bool is_in_list) {
  const AllocView view(out, alloc, *state.version(alloc.version), state.node(alloc.node)->node);
  out.object([&] {
    view.write_common();
    write_task_states(out, alloc);
    view.write_allocated_resources();
    view.write_legacy_resources();
    out.object("Metrics", [] {});
    const cluster::JobVersion& whole = *state.version(alloc.version);
    cluster::JobVersion shown{whole.serial, whole.stamps, whole.id, whole.job,
                              whole.number, whole.spec,   {}};
    if (is_in_list && shown.spec.task_groups.size() > 1) {
      shown.spec.task_groups = {};
      shown.spec.task_groups.edit().push_back(state.group_of(alloc));
    }
    write_job(out.key("Job"), state, shown);
  });
}

}  // namespace drover::api
