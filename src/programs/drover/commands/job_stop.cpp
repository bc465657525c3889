// job stop, which waits for the exits.

#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "agent/api/types/receipts.h"
#include "io/os/system.h"
#include "programs/cli/output.h"
#include "programs/drover/reports.h"

namespace drover::cli {
namespace {

bool is_stopping(const types::AllocationStub& alloc) {
  return !has_ended(alloc) && alloc.DesiredStatus != "run";
}

Result<std::string> choose_job(Session& session, const std::string& prefix,
                               const Invocation& invocation) {
  // A purged job is in no list, but the user may still want to stop its tasks sooner.
  if (!prefix.empty()) {
    const auto allocs =
        TRY(session.get<std::vector<types::AllocationStub>>(job_path(prefix, "/allocations")));
    if (std::ranges::any_of(allocs, is_stopping)) return prefix;
  }
  std::string id = TRY(session.find_job(prefix));
  if (id == prefix || invocation.on("yes")) return id;
  complain("Are you sure you want to stop job {}? [y/N] ", quote(id));
  std::string answer;
  std::getline(std::cin, answer);
  if (equal_ignoring_case(trim(answer), "y") || equal_ignoring_case(trim(answer), "yes")) return id;
  if (isatty(STDIN_FILENO) == 0) complain("\n");
  return invalid("the job was not stopped; give its whole id, or -yes");
}

// A status line. On a terminal it is rewritten in place; elsewhere it is printed only when the wait
// changes.
class Countdown {
 public:
  // Returns whether all have exited.
  bool update(const std::vector<types::AllocationStub>& allocs) {
    std::size_t stopping = 0;
    Instant deadline{};
    for (const types::AllocationStub& alloc : allocs) {
      if (!is_stopping(alloc)) continue;
      ++stopping;
      deadline = std::max(deadline, or_empty(alloc.Stop).Deadline);
    }
    if (on_terminal_) write_raw(stdout, "\r\x1b[K");
    const auto left = std::chrono::ceil<std::chrono::seconds>(deadline - os::wall_time());
    const std::pair state(stopping, left < -1s);
    if (stopping == 0 || (std::exchange(shown_, state) == state && !on_terminal_))
      return stopping == 0;
    print("    {} stopping; {} (-now ends the wait){}", count_of(stopping, "allocation"),
          state.second ? "waiting for poststop tasks, or for the node"
                       : "killed in at most " + format_duration(std::max(left, 0s)),
          on_terminal_ ? "" : "\n");
    return false;
  }

 private:
  bool on_terminal_ = isatty(STDOUT_FILENO) == 1;
  std::pair<std::size_t, bool> shown_;
};

Status await_exits(Session& session, const std::string& id, const std::string& eval) {
  print("==> Stopping job {}\n", quote(id));
  const auto is_done = [](const types::Evaluation& now) { return now.Status != "pending"; };
  Status ended;
  if (!eval.empty())
    ended = session.await<types::Evaluation>("evaluation/" + eval, is_done).map([](const auto&) {});
  // The evaluation may have been garbage collected, which happens only after it has ended.
  if (ended || ended.error().code == Error::Code::kNotFound) {
    Countdown countdown;
    ended = session
                .await<std::vector<types::AllocationStub>>(
                    job_path(id, "/allocations"), std::bind_front(&Countdown::update, &countdown))
                .map([](const auto&) {});
  }
  if (!ended)
    return unavailable("the stop is stored and goes on, but cannot be watched: {}",
                       ended.error().message);
  print("==> Job {} has stopped\n", quote(id));
  return {};
}

ExitCode stop(const Invocation& invocation) {
  struct Stop {
    Session session;  // In its job's namespace.
    std::string job;
    std::string eval;
  };
  std::vector<Stop> stops;
  for (const std::string& prefix : invocation.arguments()) {
    Stop& stop = stops.emplace_back(Stop{.session = TRY(Session::open(invocation))});
    stop.job = TRY(choose_job(stop.session, prefix, invocation));
  }
  // Stop all the jobs before waiting for any, so that their grace periods overlap.
  for (auto& [session, job, eval] : stops) {
    eval = TRY(session.remove<types::JobReceipt>(
                   job_path(job), {{"purge", invocation.value("purge")},
                                   {"now", invocation.value("now")},
                                   {"no_shutdown_delay", invocation.value("no-shutdown-delay")}}))
               .EvalID;
  }
  for (auto& [session, job, eval] : stops) {
    if (invocation.on("detach")) {
      print("{}\n", eval);
    } else {
      TRY(await_exits(session, job, eval));
    }
  }
  return 0;
}

}  // namespace

Commands job_stop_commands() {
  return {
      {"job stop",
       "JOB...",
       "Stop jobs, and wait until their tasks have exited",
       "Each task gets its shutdown_delay, then its kill_signal, then its grace, then SIGKILL.\n"
       "Interrupting this command does not call the stop off. Jobs that it has launched run on.",
       {detach_flag(),
        {"now", "", "Kill at once, in order, and skip poststop. Shortens a stop under way."},
        {"no-shutdown-delay", "", "Skip shutdown_delay, and keep the grace."},
        {"purge", "", "Also hide the job at once, and free its name."},
        {"yes", "", "Do not ask when JOB is only a prefix."},
        verbose_flag()},
       stop}};
}

}  // namespace drover::cli
