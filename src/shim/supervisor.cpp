#include "shim/supervisor.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/timerfd.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <ctime>
#include <tuple>

#include "os/cgroup.h"
#include "os/processes.h"
#include "shim/spawn.h"

namespace drover::shim {
namespace {

constexpr std::int64_t kSecond = 1'000'000'000;
constexpr std::int64_t kKillAgainAfter =
    kSecond / 20;  // For whatever forked during the last round.

std::int64_t now() {
  timespec time{};
  clock_gettime(CLOCK_BOOTTIME, &time);
  return (time.tv_sec * kSecond) + time.tv_nsec;
}

// Returns the write end.
os::Fd open_pipe(os::Fd& read_end) {
  std::array<int, 2> ends{-1, -1};
  if (pipe2(ends.data(), O_CLOEXEC) == 0) fcntl(ends[0], F_SETFL, O_NONBLOCK);
  read_end = os::Fd(ends[0]);
  return os::Fd(ends[1]);
}

}  // namespace

Supervisor::Supervisor(Launch launch)
    : launch_(std::move(launch)),
      streams_{{{{launch_.log_name + ".stdout.", launch_.numbers.log_file_size,
                  launch_.numbers.log_files},
                 os::Fd()},
                {{launch_.log_name + ".stderr.", launch_.numbers.log_file_size,
                  launch_.numbers.log_files},
                 os::Fd()}}} {
  record_.shim_pid = getpid();
}

void Supervisor::save(Progress progress) {
  record_.progress = progress;
  std::ignore = pwrite(kRecordFd, &record_, sizeof record_, 0);
}

bool Supervisor::start() {
  save(Progress::kLaunching);
  sigset_t children;
  sigemptyset(&children);
  sigaddset(&children, SIGCHLD);
  child_events_ = os::Fd(signalfd(-1, &children, SFD_NONBLOCK | SFD_CLOEXEC));
  timer_ = os::Fd(timerfd_create(CLOCK_BOOTTIME, TFD_CLOEXEC));
  const os::Fd out = open_pipe(streams_[0].pipe);
  const os::Fd err = open_pipe(streams_[1].pipe);
  // Orphans become our children, so "no child is left" means that the whole tree is gone.
  if (!child_events_ || !timer_ || !out || !err || prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) {
    record_.error_number = errno;
    return false;
  }
  main_ = spawn_task(launch_, out.get(), err.get(), record_);
  return main_ > 0;
}

void Supervisor::run() {
  const bool started = start();
  if (started) {
    save(Progress::kRunning);
    close(kReadyFd);
    while (reap()) {
      act_on_deadlines();
      wait_for_news();
    }
  }
  record_.ended_at = now();
  // Something outside the tree may hold a pipe or have joined the cgroup, so both waits are
  // bounded.
  for (Stream& stream : streams_) {
    for (int reads = 0; reads < 64 && copy_output(stream);) ++reads;
  }
  for (int tries = 0; tries < 1000 && !os::remove_cgroup(launch_.cgroup); ++tries) {
    os::kill_cgroup(launch_.cgroup);
    usleep(1000);
  }
  save(started ? Progress::kExited : Progress::kFailedToStart);
}

void Supervisor::wait_for_news() {
  std::int64_t next = std::min(stop_signal_sent_ ? kNever : signal_at_, kill_at_);
  next = next == kNever ? 0 : std::max<std::int64_t>(next, 1);  // Zero disarms the timer.
  const itimerspec alarm{.it_value = {next / kSecond, next % kSecond}};
  timerfd_settime(timer_.get(), TFD_TIMER_ABSTIME, &alarm, nullptr);
  std::array<pollfd, 5> sources{{{streams_[0].pipe.get(), POLLIN, 0},
                                 {streams_[1].pipe.get(), POLLIN, 0},
                                 {kControlFd, POLLIN, 0},
                                 {child_events_.get(), POLLIN, 0},
                                 {timer_.get(), POLLIN, 0}}};
  poll(sources.data(), sources.size(), -1);
  // One read each, so that a flood of output cannot delay a deadline.
  if (sources[0].revents != 0) copy_output(streams_[0]);
  if (sources[1].revents != 0) copy_output(streams_[1]);
  if (sources[2].revents != 0) obey_commands();
  signalfd_siginfo event{};
  if (sources[3].revents != 0) std::ignore = read(child_events_.get(), &event, sizeof event);
}

bool Supervisor::copy_output(Stream& stream) {
  static std::array<char, 65536> buffer;  // Takes memory only if the task writes.
  if (!stream.pipe) return false;
  const ssize_t count = read(stream.pipe.get(), buffer.data(), buffer.size());
  if (count == 0) stream.pipe.close();
  if (count > 0) stream.files.append({buffer.data(), static_cast<std::size_t>(count)});
  return count > 0;
}

void Supervisor::obey_commands() {
  for (Command command; read(kControlFd, &command, sizeof command) == sizeof command;) {
    if (command.verb == Verb::kSignal && main_ > 0) kill(main_, command.signal);
    if (command.verb != Verb::kStop) continue;
    stop_signal_ = command.signal;
    signal_at_ = std::min(signal_at_, command.signal_at);
    kill_at_ = std::min(kill_at_, command.kill_at);
  }
}

// Returns whether any process is left.
bool Supervisor::reap() {
  int status = 0;
  pid_t pid = 0;
  while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
    if (pid != main_) continue;
    main_ = -1;
    record_.exit_signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    record_.exit_code = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    // Survivors get the rest of the grace, or all of it if it had not begun.
    if (!stop_signal_sent_) kill_at_ = std::min(kill_at_, now() + launch_.numbers.grace);
  }
  return pid == 0;
}

void Supervisor::act_on_deadlines() {
  const std::int64_t moment = now();
  if (moment >= signal_at_ && !std::exchange(stop_signal_sent_, true) && main_ > 0) {
    kill(main_, stop_signal_);
    record_.was_stopped = 1;
  }
  if (moment >= kill_at_) {
    if (main_ > 0) kill(main_, SIGKILL);
    os::kill_cgroup(launch_.cgroup);
    // The cgroup normally suffices. But there may be none, and root can leave one.
    if (launch_.cgroup.empty() || survivors_warned_) signal_descendants(SIGKILL);
    survivors_warned_ = true;
    kill_at_ = moment + kKillAgainAfter;
  } else if (main_ < 0 && !std::exchange(survivors_warned_, true)) {
    signal_descendants(SIGTERM);
  }
}

void Supervisor::signal_descendants(int signal) const {
  for (const os::Process& process : os::descendants(record_.shim_pid, os::all_processes())) {
    os::signal_process(process, signal);
  }
}

}  // namespace drover::shim
