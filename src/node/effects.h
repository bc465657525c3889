#pragma once

#include <memory>

#include "model/node.h"
#include "node/records.h"

namespace drover::node {

// One execution of a task. Each restart is a new one, so late news of an old one does no harm.
struct RunId {
  Uuid alloc;
  int run = 0;
  auto operator<=>(const RunId&) const = default;
};

// What the core asks of the machine, to be done once the changes that came with it are stored.

struct StartRun {  // Answer with RunStarted or StartFailed.
  RunId id;
  model::Assignment assignment;
  std::shared_ptr<const model::Job> job;
  std::shared_ptr<const model::Node> node;
  std::string task;
  bool has_run;    // Then its templates were written, and stay unless it asks otherwise.
  Duration grace;  // For what outlives the main process when that exits by itself.
};
struct CallOffStart {  // Answer with NeverLaunched, unless it is too late for that.
  RunId id;
};
struct AdoptRun {  // From before the agent's restart. Answer with whatever became of it.
  RunId id;
};
struct StopRun {  // Never delays a stop that is already due.
  RunId id;
  int signal;  // 0 leaves it to the driver.
  Timetable timetable;
};
struct SignalRun {
  RunId id;
  int signal;
};
struct ReleaseRun {  // Its end is stored, so its own record may go.
  RunId id;
};
struct CleanUp {  // The allocation has ended: remove its secrets. Logs and files stay.
  Uuid alloc;
};
struct DeleteFiles {
  Uuid alloc;
};
using Effect = std::variant<StartRun, CallOffStart, AdoptRun, StopRun, SignalRun, ReleaseRun,
                            CleanUp, DeleteFiles>;

// What the machine says of a run. All but the first two mean that none of its processes is left.

struct StartProgress {
  std::string event;
  std::string message;
  bool operator==(const StartProgress&) const = default;
};
struct RunStarted {};
struct StartFailed {
  std::string event;  // Such as "Driver Failure".
  std::string reason;
  bool may_pass;  // Whether trying again could help.
};
struct RunExited {
  int exit_code;  // 128 plus the signal, if one ended it.
  int signal;
  Instant at;
  bool was_stopped = false;  // It had been sent its stop signal.
  bool out_of_memory = false;
};
struct RunLost {  // Its shim died, or the machine did, with no exit status.
  std::string reason;
};
struct NeverLaunched {};
using RunEvent =
    std::variant<StartProgress, RunStarted, StartFailed, RunExited, RunLost, NeverLaunched>;

}  // namespace drover::node
