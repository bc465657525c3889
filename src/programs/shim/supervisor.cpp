#include "programs/shim/supervisor.h"

#include <sys/timerfd.h>

#include <algorithm>
#include <cerrno>
#include <tuple>

#include "io/os/processes.h"
#include "programs/shim/container.h"
#include "programs/shim/process_tree.h"

namespace drover::shim {
namespace {

LogFiles log_of(const Launch& launch, const char* stream) {
  return {launch.log_name + stream, launch.numbers.log_file_size, launch.numbers.log_files};
}

}  // namespace

Supervisor::Supervisor(const Launch& launch)
    : logs_{log_of(launch, ".stdout."), log_of(launch, ".stderr.")} {
  record_.shim_pid = os::own_pid();
  record_.kill_at = record_.signalled_at = kNever;
  record_.container.set(launch.container);
  const Workload::Context context{launch, record_, logs_};
  if (launch.container.empty()) {
    workload_ = std::make_unique<ProcessTree>(context);
  } else {
    workload_ = std::make_unique<Container>(context);
  }
}

void Supervisor::save(Progress progress) {
  const bool is_news = std::exchange(record_.progress, progress) != progress;
  std::ignore = pwrite(kRecordFd, &record_, sizeof record_, 0);
  if (!is_news || progress != Progress::kRunning) return;
  close(kReadyFd);
  close(kHeldFd);
}

void Supervisor::run() {
  timer_ = os::Fd(timerfd_create(CLOCK_BOOTTIME, TFD_CLOEXEC));
  if (!timer_) record_.error_number = errno;
  save(timer_ ? Progress::kLaunching : Progress::kFailedToStart);
  while (record_.progress <= Progress::kRunning) {
    const pid_t known_pid = record_.main_pid;
    const Progress progress = workload_->advance();
    if (progress != record_.progress || record_.main_pid != known_pid) save(progress);
    if (record_.progress == Progress::kRunning) act_on_deadlines();
    if (record_.progress <= Progress::kRunning) wait_for_news();
  }
}

void Supervisor::wait_for_news() {
  std::vector<pollfd> sources{{kControlFd, POLLIN, 0}, {timer_.get(), POLLIN, 0}};
  std::int64_t next = workload_->watch(sources);
  if (record_.progress == Progress::kRunning)
    next = std::min({next, stop_signal_sent_ ? kNever : signal_at_, killed_ ? kNever : kill_at_,
                     limit_ ? limit_->signal_at : kNever});
  next = next == kNever ? 0 : std::max<std::int64_t>(next, 1);  // Zero disarms the timer.
  const itimerspec alarm{.it_value = {next / kSecond, next % kSecond}};
  timerfd_settime(timer_.get(), TFD_TIMER_ABSTIME, &alarm, nullptr);
  poll(sources.data(), sources.size(), -1);
  if (sources[0].revents != 0) obey_commands();
}

void Supervisor::obey_commands() {
  for (Command command; read(kControlFd, &command, sizeof command) == sizeof command;) {
    if (command.verb == Verb::kSignal) signals_.push_back(command.signal);
    if (command.verb == Verb::kLimit) limit_ = command;
    if (command.verb != Verb::kStop) continue;
    if (record_.progress == Progress::kLaunching) workload_->call_off();
    schedule_stop(command);
  }
}

void Supervisor::schedule_stop(const Command& command) {
  stop_signal_ = command.signal;
  signal_at_ = std::min(signal_at_, command.signal_at);
  kill_at_ = std::min(kill_at_, command.kill_at);
  limit_.reset();
  record_.kill_at = kill_at_;
  save(record_.progress);
}

void Supervisor::act_on_deadlines() {
  for (const int signal : std::exchange(signals_, {})) workload_->signal(signal);
  const std::int64_t moment = now();
  if (limit_ && moment >= limit_->signal_at) schedule_stop(*limit_);
  if (moment >= signal_at_ && !std::exchange(stop_signal_sent_, true)) {
    record_.was_stopped = workload_->ask_to_stop(stop_signal_) ? 1 : 0;
    record_.signalled_at = moment;
    save(record_.progress);
  }
  if (moment >= kill_at_ && !std::exchange(killed_, true)) workload_->kill();
}

}  // namespace drover::shim
