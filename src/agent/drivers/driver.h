#pragma once

#include "agent/drivers/task/start.h"
#include "base/json.h"
#include "io/net/loop.h"

namespace drover::client {

// What a driver decides about a task before the task's folder is made.
struct TaskSetup {
  View view = View::kMachine;
  // Empty if the task runs as the agent's user or in a container.
  std::optional<Account> account{};
  StringMap inherited{};
  StringMap inner_ports{};  // By label, in place of a port's `to`.
};

// A run that has a shim.
struct LiveRun {
  node::RunId id;
  shim::Record record;
};

// A command that runs beside a task: `alloc exec`.
struct ExecSession {
  struct Wish {
    Strings command;
    bool has_terminal = false;
  };

  os::Fd input;
  os::Fd output;
  os::Fd errors;                  // Empty if `output` has them too.
  bool is_engine_stream = false;  // `output` is framed as shim::EngineStream says.
  // The functions below may block. Destroying them releases the command.
  std::function<void(int rows, int columns)> resize;
  std::function<Result<int>()> exit_code;  // Call this once the command's output has ended.
  std::function<void()> kill;              // Unset if releasing the command is enough to end it.
};

// What a driver may ask of the node that offers it.
struct DriverHost {
  Uuid node;
  std::function<bool(node::RunId)> owns;
  std::function<void()> on_change;  // Called when the driver's ailment() or attributes() change.
};

// One way of running tasks. The common work is not here but in the shim, which starts the task,
// keeps its logs and its stop timetable, and records its exit. Any method may block, on any thread.
class Driver {
 public:
  virtual ~Driver() = default;

  // offer(), ailment(), attributes() and sweep_soon() are called on the loop. offer() comes first,
  // and only if the node takes new tasks for this driver.
  virtual void offer(net::Loop& /*loop*/, const DriverHost& /*host*/) {}
  // Why it cannot start a task now; empty if it can.
  [[nodiscard]] virtual std::string unhealthy_because() const { return ""; }
  [[nodiscard]] virtual StringMap attributes() const = 0;
  // Called when a run has ended in a way that may have left something to clean up.
  virtual void sweep_soon() {}

  // `shaped` is as formats::shape_driver_config() gives it: first as written, and then filled in.
  [[nodiscard]] virtual Result<TaskSetup> setup(const model::Task& task,
                                                const Json& shaped) const = 0;
  virtual Result<shim::Launch> prepare(const Start& start, const Json& shaped, Limits limits) = 0;

  // Whether this driver can manage the run, judging by the shim's record.
  [[nodiscard]] virtual bool can_tend(const LiveRun& run) const = 0;

  [[nodiscard]] virtual Result<Counters> measure(const LiveRun& run) const = 0;
  // Those that the driver itself has given the task.
  [[nodiscard]] virtual Result<Strings> addresses_of(const LiveRun& /*run*/) const {
    return Strings{};
  }
  [[nodiscard]] virtual Result<ExecSession> exec(const LiveRun& run,
                                                 const ExecSession::Wish& wish) const = 0;
  [[nodiscard]] virtual Status confine(const LiveRun& run, const std::string& cores) const = 0;
  // Kills what a dead shim left running. After an error, some of it may still be running.
  [[nodiscard]] virtual Status clear(const LiveRun& run) const = 0;
};

// Rules that the drivers share.

// The task's own `pids_limit`, within the operator's.
Result<std::int64_t> pids_limit_of(std::int64_t asked, std::int64_t ceiling);
// `usual`, less `dropped`, with `added`: each by name, and all within `allowed`.
Result<Strings> capabilities_of(const Strings& added, const Strings& dropped, const Strings& usual,
                                const Strings& allowed);

struct HostMount {
  std::string source;
  std::string target;
  bool read_only = false;
  const model::VolumeMount* block = nullptr;
  std::string pinned{};  // What to mount: `source`, or a place where no task can swap it.
};
// Without `may_use_any_path`, a pod's host path must lie in one of the node's host volumes.
Result<std::vector<HostMount>> volume_mounts_of(const Start& start, bool may_use_any_path = false);

}  // namespace drover::client
