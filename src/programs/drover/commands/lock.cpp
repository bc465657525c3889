// var lock.
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "agent/api/types/variables.h"
#include "io/os/files.h"
#include "io/os/processes.h"
#include "io/os/spawn.h"
#include "io/os/system.h"
#include "programs/cli/output.h"
#include "programs/cli/session.h"

namespace drover::cli {

namespace {

Result<Duration> time_flag(const Invocation& invocation, std::string_view flag, Duration usual) {
  const std::optional<Duration> time =
      invocation.given(flag) ? parse_duration(invocation.value(flag)) : usual;
  if (time.value_or(-1s) < 0s) return invalid("the flag -{} takes a duration, as in 15s", flag);
  return *time;
}

// A lock that this process holds, and renews on a thread of its own.
class HeldLock {
 public:
  // `asked_at` is when the request that took it was sent.
  HeldLock(const Session& session, std::string path, const std::string& id, Duration ttl,
           Duration asked_at)
      : session_(session),
        path_(std::move(path)),
        body_{{"Lock", JsonObject{{"ID", id}}}},
        good_until_(std::make_shared<std::atomic<Duration>>(asked_at + ttl)) {
    // A request may hang, so nothing waits for this thread.
    std::thread([own = session, path = path_, body = body_, good_until = good_until_,
                 ttl]() mutable {
      for (bool is_renewed = true; good_until->load() > os::time_since_boot();) {
        std::this_thread::sleep_for(is_renewed ? ttl / 3 : 500ms);
        const Duration began = os::time_since_boot();
        const Result<Json> answer = own.put(path, body, {{"lock-renew", "true"}});
        is_renewed = answer && !own.met_conflict();
        if (is_renewed) good_until->store(began + ttl);
        if (own.met_conflict()) good_until->store(0s);
      }
    }).detach();
  }
  HeldLock(const HeldLock&) = delete;
  HeldLock& operator=(const HeldLock&) = delete;
  ~HeldLock() {
    if (is_held()) std::ignore = session_.put(path_, body_, {{"lock-release", "true"}});
  }

  [[nodiscard]] bool is_held() const { return good_until_->load() > os::time_since_boot(); }

 private:
  Session session_;
  std::string path_;
  JsonObject body_;
  std::shared_ptr<std::atomic<Duration>> good_until_;
};

// Asks the supervisor to kill all that the command has started.
constexpr int kKillAll = SIGUSR1;

// Notes how `child` has ended, if it has. Returns whether any child is left.
bool reap(pid_t child, std::optional<int>& exit_status) {
  int status = 0;
  pid_t ended = 0;
  while ((ended = waitpid(-1, &status, WNOHANG)) > 0) {
    if (ended == child) exit_status = status;
  }
  return ended == 0;
}

// Runs the command, in a process that outlives a kill of the lock's holder and adopts the command's
// orphans. Once told to stop, it waits for all of them: a shell dies at once, and its children
// later.
[[noreturn]] void supervise(const Strings& command, pid_t holder, const sigset_t& awaited,
                            const sigset_t& usual_mask) {
  prctl(PR_SET_PDEATHSIG, kKillAll);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t child = getppid() == holder ? fork() : -1;
  if (child == 0) {
    sigprocmask(SIG_SETMASK, &usual_mask, nullptr);
    print_error(os::replace_process(command).value().message);
  }
  if (child <= 0) _exit(1);
  const timespec pause{.tv_nsec = 100'000'000};
  std::optional<int> exit_status;
  for (int last_signal = 0;;) {
    siginfo_t sent{};
    const int signal = sigtimedwait(&awaited, &sent, &pause);
    const bool is_stop = signal > 0 && signal != SIGCHLD;
    if (is_stop && last_signal != kKillAll) last_signal = signal;
    // The command has had the terminal's signals already.
    if (last_signal == kKillAll || (is_stop && sent.si_pid == holder))
      os::signal_descendants(last_signal == kKillAll ? SIGKILL : signal);
    const bool has_children = reap(child, exit_status);
    if (exit_status && (last_signal == 0 || !has_children)) _exit(*exit_status == 0 ? 0 : 1);
  }
}

// A server frees a lock only after twice its TTL, so the command has half a TTL to obey SIGTERM.
ExitCode await_supervisor(pid_t supervisor, const HeldLock& lock, Duration ttl,
                          const sigset_t& awaited) {
  const timespec pause{.tv_nsec = 100'000'000};
  std::optional<Duration> lost_at;
  int status = 0;
  while (waitpid(supervisor, &status, WNOHANG) == 0) {
    siginfo_t sent{};
    if (const int signal = sigtimedwait(&awaited, &sent, &pause);
        signal > 0 && signal != SIGCHLD && sent.si_code != SI_KERNEL)
      kill(supervisor, signal);
    if (!lost_at && !lock.is_held()) {
      lost_at = os::time_since_boot();
      kill(supervisor, SIGTERM);
    }
    if (lost_at && os::time_since_boot() - *lost_at > ttl / 2) kill(supervisor, kKillAll);
  }
  if (lost_at) return unavailable("the lock was lost, so the command was ended");
  return status == 0 ? 0 : 1;
}

ExitCode run_with_lock(const Invocation& invocation) {
  const Duration ttl = TRY(time_flag(invocation, "ttl", 15s));
  const Duration back_off = TRY(time_flag(invocation, "backoff", ttl + (ttl / 10)));
  const JsonObject wish{
      {"Lock",
       JsonObject{{"TTL", format_duration(ttl)},
                  {"LockDelay", format_duration(TRY(time_flag(invocation, "delay", 15s)))}}}};
  Strings command(invocation.arguments().begin() + 1, invocation.arguments().end());
  if (invocation.value("shell", "true") == "true")
    command = {os::variable("SHELL", "/bin/sh"), "-c", join(command, " ")};
  Session session = TRY(Session::open(invocation));
  const std::string path = "var/" + net::percent_encode(trim(invocation.argument(0), "/"));

  for (std::int64_t retries = TRY(invocation.number("max-retry", 5));;
       std::this_thread::sleep_for(back_off)) {
    const Duration asked_at = os::time_since_boot();
    const auto answer = session.put<types::Variable>(path, wish, {{"lock-acquire", "true"}});
    if (!answer && (answer.error().code != Error::Code::kUnavailable || retries-- <= 0))
      return Failure(answer.error());
    if (answer && !answer->Lock && invocation.on("early-return")) return 0;
    if (!answer || !answer->Lock) continue;

    sigset_t awaited{};
    sigset_t usual{};
    for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, kKillAll})
      sigaddset(&awaited, signal);
    sigprocmask(SIG_BLOCK, &awaited, &usual);
    const pid_t holder = getpid();
    const pid_t supervisor = fork();
    if (supervisor == 0) supervise(command, holder, awaited, usual);
    const HeldLock lock(session, path, answer->Lock->ID, ttl, asked_at);
    if (supervisor < 0) return os::system_error("fork");
    return await_supervisor(supervisor, lock, ttl, awaited);
  }
}

}  // namespace

Commands lock_commands() {
  return {{"var lock",
           "PATH COMMAND...",
           "Run a command while holding a variable's lock",
           "It waits for the lock, and ends the command if the lock is lost. The variable keeps "
           "its\nitems. Options go before COMMAND. It exits 0 if the command does, and else 1.",
           {{"ttl", "DURATION", "How long the lock holds without a renewal. Default: 15s."},
            {"delay", "DURATION", "How long no one gets it after it has lapsed. Default: 15s."},
            {"backoff", "DURATION", "Between two tries. Default: a tenth more than the TTL."},
            {"max-retry", "N", "How often to try again when no server answers. Default: 5."},
            {"early-return", "", "If another holds it, run nothing and exit 0."},
            {"shell", "", "Run COMMAND with $SHELL -c. Default: true."}},
           run_with_lock}};
}

}  // namespace drover::cli
