#pragma once

#include <memory>
#include <optional>

#include "io/os/fd.h"
#include "programs/shim/workload.h"

namespace drover::shim {

// Owns one run of a task from its start until its last process has gone. It needs no agent: it
// keeps the stop timetable on its own clock, and leaves the exit status in the record file.
class Supervisor {
 public:
  explicit Supervisor(const Launch& launch);
  void run();

 private:
  void save(Progress progress);
  void wait_for_news();
  void obey_commands();
  void schedule_stop(const Command& command);
  void act_on_deadlines();

  Record record_;
  std::array<LogFiles, 2> logs_;
  std::unique_ptr<Workload> workload_;
  os::Fd timer_;
  std::vector<int> signals_;  // Signals that are yet to be sent to the task.
  std::optional<Command> limit_;
  int stop_signal_ = 0;
  bool stop_signal_sent_ = false;
  bool killed_ = false;
  std::int64_t signal_at_ = kNever;
  std::int64_t kill_at_ = kNever;
};

}  // namespace drover::shim
