#include "programs/shim/container.h"

#include <sys/syscall.h>

#include <algorithm>
#include <csignal>

#include "io/os/processes.h"

namespace drover::shim {
namespace {

constexpr std::int64_t kAttachLimit = 60 * kSecond;
constexpr std::int64_t kRetryAfter = kSecond / 4;
constexpr std::int64_t kSignalLimit = kSecond;
// How long to wait for the last output, and for news of a kill.
constexpr std::int64_t kQuietLimit = 2 * kSecond;
// After this, the agent's sweep removes the container.
constexpr std::int64_t kRemoveLimit = 5 * kSecond;

}  // namespace

Container::Container(Context context)
    : context_(context),
      stream_(context.launch.numbers.has_terminal),
      attach_by_(now() + kAttachLimit) {
  go_to(Step::kAttach);
}

EngineCall Container::ask(const char* method, const std::string& rest) const {
  return {context_.launch.engine,
          std::string(method) + " /containers/" + context_.launch.container + rest};
}

void Container::go_to(Step step) {
  step_ = step;
  step_ends_at_ = kNever;
  call_ = {};
  switch (step) {
    case Step::kAttach:
      attach();
      step_ends_at_ = now() + kRetryAfter;
      break;
    case Step::kStart: call_ = ask("POST", "/start"); break;
    case Step::kPause: step_ends_at_ = now() + kRetryAfter; break;
    case Step::kInspect: call_ = ask("GET", "/json"); break;
    case Step::kWait: call_ = ask("POST", "/wait"); break;
    case Step::kDrain: step_ends_at_ = now() + kQuietLimit; break;
    case Step::kRemove:
      call_ = ask("DELETE", "?v=1&force=1");
      step_ends_at_ = now() + kRemoveLimit;
      break;
    case Step::kDone: break;
  }
}

void Container::end_as(Progress ending, std::string_view detail) {
  ending_ = ending;
  context_.record.ended_at = now();
  context_.record.failed_step = StartStep::kEngine;
  context_.record.detail.set(detail);
  signals_.clear();
  go_to(ending == Progress::kFailedToStart ? Step::kRemove : Step::kDrain);
}

void Container::exited(int code) {
  context_.record.exit_code = code;
  context_.record.exit_signal = code > 128 && code < 128 + NSIG ? code - 128 : 0;
  end_as(Progress::kExited);
}

void Container::attach() {
  output_ = ask("POST", "/attach?stream=1&stdout=1&stderr=1");
  stream_ = EngineStream(context_.launch.numbers.has_terminal);
}

void Container::copy_output() {
  const std::string_view bytes = output_.read_some();
  if (output_.status() != 200 || bytes.empty()) return;
  stream_.feed(bytes, [&](bool is_error_stream, std::string_view piece) {
    context_.logs[is_error_stream ? 1 : 0].append(piece);
  });
  if (step_ == Step::kDrain) step_ends_at_ = now() + kQuietLimit;
}

Progress Container::advance() {
  copy_output();
  std::erase_if(signals_, [&](Signal& signal) { return is_delivered(signal); });
  for (Step before = Step::kDone; std::exchange(before, step_) != step_;) take_step();
  if (now() >= give_up_at_) stop_waiting_for_engine();
  if (step_ == Step::kDone) return ending_;
  return has_started_ ? Progress::kRunning : Progress::kLaunching;
}

std::int64_t Container::watch(std::vector<pollfd>& sources) const {
  std::int64_t next = std::min(step_ends_at_, give_up_at_);
  sources.push_back({call_.fd(), POLLIN, 0});
  sources.push_back({output_.fd(), POLLIN, 0});
  for (const Signal& signal : signals_) {
    sources.push_back({signal.call.fd(), POLLIN, 0});
    next = std::min(next, signal.look_at);
  }
  return next;
}

void Container::take_step() {
  const bool is_answered = call_.collect();
  const bool is_late = now() >= step_ends_at_;
  switch (step_) {
    case Step::kAttach: note_attachment(); break;
    case Step::kStart:
      if (is_answered) note_start();
      break;
    case Step::kPause:
      if (is_late) go_to(Step::kInspect);
      break;
    case Step::kInspect:
      if (is_answered) note_state();
      break;
    case Step::kWait: note_wait(is_answered); break;
    case Step::kDrain:
      if (!output_.is_open() || is_late) go_to(Step::kRemove);
      break;
    case Step::kRemove:
      context_.record.is_removed = call_.status() == 204 ? 1 : 0;
      if (is_answered || is_late) go_to(Step::kDone);
      break;
    case Step::kDone: break;
  }
}

void Container::note_attachment() {
  if (output_.status() == 200) {
    go_to(Step::kStart);
  } else if (output_.status() != 0 || now() >= attach_by_) {
    end_as(Progress::kFailedToStart, "the Docker engine gave no way to its output");
  } else if (now() >= step_ends_at_) {
    if (!output_.is_open()) attach();
    step_ends_at_ = now() + kRetryAfter;
  }
}

void Container::note_wait(bool is_answered) {
  if (is_answered) {  // An engine that shuts down answers too, so this is not yet an exit.
    const bool is_repeat = awaited_code_.has_value();
    awaited_code_ = call_.number_of("StatusCode");
    go_to(awaited_code_ && !is_repeat ? Step::kInspect : Step::kPause);
  } else if (now() >= step_ends_at_) {
    go_to(Step::kInspect);  // This step attaches again.
  } else if (!output_.is_open()) {
    step_ends_at_ = std::min(step_ends_at_, now() + kSecond);
  }
}

// If the engine did not answer, the container may have started anyway, so it is inspected.
void Container::note_start() {
  if (call_.status() >= 400) {
    end_as(Progress::kFailedToStart, call_.body());
    return;
  }
  has_started_ = call_.status() > 0;
  go_to(Step::kInspect);
}

void Container::note_state() {
  const std::optional<int> code = call_.number_of("ExitCode", "State");
  const bool is_running = code && !call_.value_of("Running", "State").starts_with("false");
  // An engine that restarts can lose a container that runs on.
  const bool is_wrong = !is_running && process_ && !has_seen_exit();
  if (!is_wrong && call_.status() == 404 &&
      call_.body().find("o such container") != std::string::npos) {
    if (awaited_code_) {
      exited(*awaited_code_);
    } else {
      end_as(Progress::kVanished, "its container was removed");
    }
  } else if (is_wrong || call_.status() != 200 || !code) {
    go_to(Step::kPause);
  } else if (is_running) {
    has_started_ = true;
    if (!process_) find_process(call_.number_of("Pid", "State").value_or(0));
    if (!output_.is_open()) attach();
    go_to(Step::kWait);
  } else if (call_.value_of("Status", "State").starts_with("\"created\"")) {
    end_as(Progress::kFailedToStart, "the Docker engine hung up, and did not start it");
  } else {
    const bool is_oom = *code != 0 && call_.value_of("OOMKilled", "State").starts_with("true");
    context_.record.out_of_memory = is_oom ? 1 : 0;
    exited(*code);
  }
}

// The engine's pid counts only if, from here, it is in that very container's cgroup.
void Container::find_process(int pid) {
  os::Fd handle(static_cast<int>(syscall(SYS_pidfd_open, pid, 0)));
  if (!handle || !os::is_in_cgroup_named(pid, context_.launch.container)) return;
  process_ = std::move(handle);
  context_.record.main_pid = pid;
  const std::string_view runtime = call_.value_of("Runtime", "HostConfig");
  is_native_ = std::ranges::any_of(std::array{R"("runc")", R"("crun")", R"("nvidia")"},
                                   [&](const char* name) { return runtime.starts_with(name); });
}

bool Container::has_seen_exit() const {
  pollfd exit{process_.get(), POLLIN, 0};
  return poll(&exit, 1, 0) > 0;
}

void Container::call_off() {
  if (step_ == Step::kAttach) end_as(Progress::kFailedToStart, "it was called off");
}

bool Container::signal_directly(int number) {
  if (!process_ || has_seen_exit()) return static_cast<bool>(process_);
  const bool is_sent = syscall(SYS_pidfd_send_signal, process_.get(), number, nullptr, 0) == 0;
  killed_directly_ = killed_directly_ || (is_sent && number == SIGKILL);
  return is_sent;
}

// Signals the process directly if possible, which needs no engine. A signal is never sent both
// ways, since to many programs a second one means "quit now". SIGKILL is the exception, because
// only the engine can wake a paused container to be killed.
void Container::signal(int number) {
  if (step_ >= Step::kDrain || (is_native_ && signal_directly(number) && number != SIGKILL)) return;
  signals_.push_back(
      {number, ask("POST", "/kill?signal=" + std::to_string(number)), now() + kSignalLimit});
}

bool Container::is_delivered(Signal& signal) {
  const bool has_ended = signal.call.collect();
  const int status = signal.call.status();
  if (status == 204 || status == 404 || status == 409) return true;  // 404 and 409: not running.
  if (now() < signal.look_at) return false;
  if (signal.number == SIGKILL && signal_directly(SIGKILL)) return true;
  if (has_ended) signal.call = ask("POST", "/kill?signal=" + std::to_string(signal.number));
  signal.look_at = now() + kRetryAfter;
  return false;
}

bool Container::ask_to_stop(int number) {
  const bool is_running = step_ < Step::kDrain && !has_seen_exit();
  signal(number == 0 ? context_.launch.numbers.stop_signal : number);
  return is_running;
}

void Container::kill() {
  signal(SIGKILL);
  give_up_at_ = now() + kSignalLimit + kQuietLimit;
}

// way-out: past the deadline, an exit that was seen ends the run even if the engine does not
// answer.
void Container::stop_waiting_for_engine() {
  give_up_at_ = step_ < Step::kDrain ? now() + kRetryAfter : kNever;
  if (step_ >= Step::kDrain || !has_seen_exit()) return;
  if (killed_directly_) {
    exited(128 + SIGKILL);
  } else {
    end_as(Progress::kVanished, "the Docker engine does not answer");
  }
  go_to(Step::kDone);
}

}  // namespace drover::shim
