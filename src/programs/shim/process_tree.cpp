#include "programs/shim/process_tree.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <tuple>

#include "io/os/cgroup.h"
#include "io/os/processes.h"
#include "programs/shim/spawn.h"

namespace drover::shim {
namespace {

constexpr std::int64_t kKillAgainAfter = kSecond / 20;  // Catches processes forked during a kill.

// Returns the write end.
os::Fd open_pipe(os::Fd& read_end) {
  std::array<int, 2> ends{-1, -1};
  if (pipe2(ends.data(), O_CLOEXEC) == 0) fcntl(ends[0], F_SETFL, O_NONBLOCK);
  read_end = os::Fd(ends[0]);
  return os::Fd(ends[1]);
}

bool make_cgroups(const Launch& launch, Record& record) {
  const auto done = [&](bool worked, const std::string& path) {
    if (worked) return true;
    record.error_number = errno;
    record.failed_step = StartStep::kLimits;
    record.detail.set(path);
    return false;
  };
  const auto make = [&](const std::string& path) { return done(os::make_cgroup(path), path); };
  return make(launch.cgroup) && std::ranges::all_of(launch.older_cgroups, make) &&
         std::ranges::all_of(launch.limits, [&](const Limit& limit) {
           return done(os::write_setting(limit.file, limit.value), limit.file);
         });
}

// On cgroup v1, systemd deletes every empty group that it does not know, whenever it reloads.
void remake_slices(const Launch& launch) {
  const auto make_parent = [](const std::string& path) {
    os::make_cgroup(path.substr(0, path.rfind('/')));
  };
  make_parent(launch.cgroup);
  std::ranges::for_each(launch.older_cgroups, make_parent);
  for (const Limit& setting : launch.slice_settings) os::write_setting(setting.file, setting.value);
}

}  // namespace

os::Fd watch_children() {
  sigset_t children;
  sigemptyset(&children);
  sigaddset(&children, SIGCHLD);
  if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) return os::Fd();
  return os::Fd(signalfd(-1, &children, SFD_NONBLOCK | SFD_CLOEXEC));
}

void note_exit(int wait_status, Record& record) {
  const bool signalled = WIFSIGNALED(wait_status);
  record.exit_signal = signalled ? WTERMSIG(wait_status) : 0;
  record.exit_code = signalled ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

bool ProcessTree::start() {
  child_events_ = watch_children();
  const os::Fd out = open_pipe(pipes_[0]);
  const os::Fd err = open_pipe(pipes_[1]);
  if (!child_events_ || !out || !err) {
    context_.record.error_number = errno;
    return false;
  }
  constexpr int kMostTries = 5;
  const Record untried = context_.record;
  for (int tries = 1;; ++tries) {
    if (make_cgroups(context_.launch, context_.record))
      main_ = spawn_task(context_.launch, out.get(), err.get(), context_.record);
    if (main_ > 0 || context_.record.failed_step != StartStep::kLimits || tries == kMostTries)
      return main_ > 0;
    context_.record = untried;
    remake_slices(context_.launch);
  }
}

Progress ProcessTree::advance() {
  if (main_ == 0) {
    if (start()) return Progress::kRunning;
    clean_up();
    return Progress::kFailedToStart;
  }
  // Read each stream only once, so that a flood of output cannot delay a deadline.
  copy_output(0);
  copy_output(1);
  if (!reap()) {
    clean_up();
    return Progress::kExited;
  }
  if (now() >= kill_at_) {
    kill();
  } else if (main_ < 0 && !std::exchange(survivors_warned_, true)) {
    os::signal_descendants(SIGTERM);
  }
  return Progress::kRunning;
}

std::int64_t ProcessTree::watch(std::vector<pollfd>& sources) const {
  for (const int fd : {pipes_[0].get(), pipes_[1].get(), child_events_.get()})
    sources.push_back({fd, POLLIN, 0});
  return kill_at_;
}

bool ProcessTree::copy_output(std::size_t stream) {
  if (!pipes_[stream]) return false;
  const std::span<char> buffer = read_buffer();
  const ssize_t count = read(pipes_[stream].get(), buffer.data(), buffer.size());
  if (count == 0) pipes_[stream].close();
  if (count > 0) context_.logs[stream].append({buffer.data(), static_cast<std::size_t>(count)});
  return count > 0;
}

// Returns whether any process is left.
bool ProcessTree::reap() {
  signalfd_siginfo event{};
  std::ignore = read(child_events_.get(), &event, sizeof event);
  int status = 0;
  pid_t pid = 0;
  while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
    if (pid != main_) continue;
    main_ = -1;
    note_exit(status, context_.record);
    // Survivors get the rest of the grace, or all of it if it had not begun.
    if (!asked_to_stop_) kill_at_ = std::min(kill_at_, now() + context_.launch.numbers.grace);
  }
  return pid == 0;
}

// Something outside the tree may hold a pipe or have joined the cgroup, so both waits are bounded.
void ProcessTree::clean_up() {
  const Launch& launch = context_.launch;
  Record& record = context_.record;
  record.ended_at = now();
  for (const std::size_t stream : {0, 1}) {
    for (int reads = 0; reads < 64 && copy_output(stream);) ++reads;
  }
  if (record.exit_code != 0 && os::read_counter(launch.memory_events, "oom_kill") > 0)
    record.out_of_memory = 1;
  const auto all_removed = [&] {
    return os::remove_cgroup(launch.cgroup) &&
           std::ranges::all_of(launch.older_cgroups, os::remove_cgroup);
  };
  for (int tries = 0; tries < 1000 && !all_removed(); ++tries) {
    os::kill_cgroup(launch.cgroup);
    usleep(1000);
  }
}

void ProcessTree::signal(int number) {
  if (main_ > 0) ::kill(main_, number);
}

bool ProcessTree::ask_to_stop(int number) {
  asked_to_stop_ = true;
  signal(number);
  return main_ > 0;
}

void ProcessTree::kill() {
  signal(SIGKILL);
  os::kill_cgroup(context_.launch.cgroup);
  // Killing the cgroup normally suffices. But there may be none, and a root process can leave its
  // cgroup.
  if (context_.launch.cgroup.empty() || survivors_warned_) os::signal_descendants(SIGKILL);
  survivors_warned_ = true;
  kill_at_ = now() + kKillAgainAfter;
}

}  // namespace drover::shim
