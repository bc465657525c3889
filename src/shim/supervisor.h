#pragma once

#include <sys/types.h>

#include <array>
#include <limits>

#include "os/fd.h"
#include "shim/contract.h"
#include "shim/log_files.h"

namespace drover::shim {

// Owns one run of a task from its start until its last process has gone. It needs no agent: it
// keeps the stop timetable on its own clock, and leaves the exit status in the record file.
class Supervisor {
 public:
  explicit Supervisor(Launch launch);
  void run();

 private:
  static constexpr std::int64_t kNever = std::numeric_limits<std::int64_t>::max();

  struct Stream {
    LogFiles files;
    os::Fd pipe;
  };

  bool start();
  void save(Progress progress);
  void wait_for_news();
  void obey_commands();
  static bool copy_output(Stream& stream);
  bool reap();
  void act_on_deadlines();
  void signal_descendants(int signal) const;

  Launch launch_;
  Record record_;
  std::array<Stream, 2> streams_;
  os::Fd child_events_;
  os::Fd timer_;
  pid_t main_ = -1;  // -1 once reaped, since the pid may then be someone else's.
  bool survivors_warned_ = false;
  int stop_signal_ = 0;
  bool stop_signal_sent_ = false;
  std::int64_t signal_at_ = kNever;
  std::int64_t kill_at_ = kNever;
};

}  // namespace drover::shim
