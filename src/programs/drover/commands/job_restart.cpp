// job restart.
#include <unistd.h>

#include <iostream>
#include <thread>

#include "agent/api/types/allocs.h"
#include "agent/api/types/jobs.h"
#include "io/os/system.h"
#include "model/reason.h"
#include "programs/cli/output.h"
#include "programs/cli/tables.h"
#include "programs/drover/reports.h"

namespace drover::cli {

namespace {

using Stub = types::AllocationStub;

Status check_restart_flags(const Invocation& invocation) {
  if (invocation.given("task") && (invocation.on("all-tasks") || invocation.on("reschedule")))
    return invalid("-task cannot go with -all-tasks or -reschedule");
  const std::string wait = invocation.value("batch-wait", "0s");
  const std::string on_error = invocation.value("on-error", "ask");
  if (wait != "ask" && parse_duration(wait).value_or(-1s) < 0s)
    return invalid(R"(-batch-wait takes a duration, or "ask")");
  if (on_error != "ask" && on_error != "fail") return invalid(R"(-on-error takes "ask" or "fail")");
  if ((wait == "ask" || on_error == "ask") && !invocation.on("yes") && isatty(STDIN_FILENO) == 0)
    return invalid("there is no terminal to ask at: give -yes, or -on-error fail");
  return {};
}

Result<std::size_t> batch_size_of(const Invocation& invocation, std::size_t all) {
  const std::string text = invocation.value("batch-size", "1");
  const std::size_t number =
      parse_integer<std::uint32_t>(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0)))
          .value_or(0);
  if (number == 0) return invalid("-batch-size takes a whole number or a percentage, above 0");
  return text.ends_with('%') ? ((number * all) + 99) / 100 : number;
}

bool is_confirmed(const Invocation& invocation, std::string_view question) {
  if (invocation.on("yes")) return true;
  print("{} [y/N] ", question);
  std::string answer;
  return std::getline(std::cin, answer) && ascii_lower(answer).starts_with('y');
}

class JobRestart {
 public:
  JobRestart(Session session, types::Job job, const Invocation& invocation)
      : session_(std::move(session)), job_(std::move(job)), invocation_(invocation) {}

  ExitCode run() {
    std::vector<Stub> allocs =
        TRY(session_.get<std::vector<Stub>>(job_path(job_.id, "/allocations")));
    std::erase_if(allocs, [&](const Stub& alloc) { return !is_chosen(alloc); });
    const std::size_t size = TRY(batch_size_of(invocation_, allocs.size()));
    for (const Stub& alloc : allocs) TRY(check_slack(alloc));
    print("==> {}\n", allocs.empty() ? "No allocations to restart"
                                     : "Restarting " + count_of(std::ssize(allocs), "allocation"));
    for (std::span<const Stub> rest = allocs; !rest.empty();) {
      const std::size_t failures_before = failures_;
      restart(rest.first(std::min(size, rest.size())));
      rest = rest.subspan(std::min(size, rest.size()));
      if (!rest.empty() && !may_go_on(failures_ > failures_before))
        return invalid("{} not restarted", count_of(std::ssize(rest), "allocation") +
                                               (rest.size() == 1 ? " was" : " were"));
    }
    if (failures_ > 0)
      return invalid("the restart finished with {}",
                     count_of(static_cast<std::int64_t>(failures_), "error"));
    if (!allocs.empty()) print("==> Job restart finished\n");
    return 0;
  }

 private:
  [[nodiscard]] bool keeps_budget() const { return !invocation_.on("ignore-budget"); }
  [[nodiscard]] std::string name_of(const std::string& id) const {
    return quote(id_cell(id, session_.verbose()));
  }

  // The tasks to name in requests. An empty name stands for all that run.
  [[nodiscard]] Strings tasks_of(const Stub& alloc) const {
    Strings tasks = invocation_.values("task");
    std::erase_if(tasks, [&](const std::string& task) {
      return find_named(or_empty(alloc.TaskStates), task) == nullptr;
    });
    return invocation_.given("task") ? tasks : Strings{""};
  }

  [[nodiscard]] bool is_chosen(const Stub& alloc) const {
    return alloc.ClientStatus == "running" && alloc.DesiredStatus == "run" &&
           !tasks_of(alloc).empty() &&
           (!invocation_.given("group") ||
            std::ranges::count(invocation_.values("group"), alloc.TaskGroup) > 0);
  }

  // way-out: a budget that never has slack would be waited for in vain.
  [[nodiscard]] Status check_slack(const Stub& alloc) const {
    const model::Group* group = job_.find_group(alloc.TaskGroup);
    if (!keeps_budget() || group == nullptr || !group->disruption_budget ||
        group->disruption_budget->needed_of(group->count) < group->count)
      return {};
    return invalid(
        "the disruption budget of group {} needs all its replicas, so none can restart: raise its "
        "count, or give -ignore-budget",
        quote(group->name));
  }

  bool may_go_on(bool has_failed) {
    if (has_failed && (invocation_.value("on-error") == "fail" ||
                       !is_confirmed(invocation_, "Go on after that error?")))
      return false;
    if (invocation_.value("batch-wait") == "ask")
      return is_confirmed(invocation_, "Restart the next batch?");
    std::this_thread::sleep_for(parse_duration(invocation_.value("batch-wait")).value_or(0s));
    return true;
  }

  void restart(std::span<const Stub> batch) {
    const auto succeeds = [&](const Stub& alloc, const Status& status) {
      if (!status)
        print_error(fmt::format("allocation {}: {}", name_of(alloc.ID), status.error().message));
      failures_ += status ? 0 : 1;
      return status.has_value();
    };
    const bool moves = invocation_.on("reschedule");
    std::vector<const Stub*> begun;
    for (const Stub& alloc : batch) {
      print("    {} allocation {} of group {}\n", moves ? "Rescheduling" : "Restarting",
            name_of(alloc.ID), quote(alloc.TaskGroup));
      if (succeeds(alloc, moves ? ask_to_stop(alloc) : ask_to_restart(alloc)))
        begun.push_back(&alloc);
    }
    for (const Stub* alloc : begun)
      succeeds(*alloc, moves ? await_replacement(*alloc) : await_restart(*alloc));
  }

  Status ask_to_restart(const Stub& alloc) {
    before_[alloc.ID] = or_empty(TRY(session_.get<Stub>("allocation/" + alloc.ID)).TaskStates);
    for (const std::string& task : tasks_of(alloc))
      TRY(session_.put("client/allocation/" + alloc.ID + "/restart",
                       {{"TaskName", task},
                        {"AllTasks", invocation_.on("all-tasks")},
                        {"WithinBudget", keeps_budget()}}));
    return {};
  }

  Status ask_to_stop(const Stub& alloc) {
    const StringMap query{{"no_shutdown_delay", invocation_.value("no-shutdown-delay")},
                          {"within_budget", keeps_budget() ? "true" : ""}};
    for (bool has_said = false;; std::this_thread::sleep_for(500ms)) {
      const net::Response answer = TRY(
          session_.send({"PUT", session_.target_of("allocation/" + alloc.ID + "/stop", query)}));
      if (answer.status != 409) return answer.status == 200 ? Status() : invalid("{}", answer.body);
      if (!std::exchange(has_said, true)) print("    It waits: {}\n", answer.body);
    }
  }

  // Says once why a wait is long.
  Result<Stub> await(const std::string& id, const std::function<bool(const Stub&)>& is_done) {
    std::optional<Duration> explain_at = os::time_since_boot() + 3s;
    return session_.await<Stub>("allocation/" + id, [&](const Stub& now) {
      if (is_done(now)) return true;
      if (Session other = session_; explain_at && os::time_since_boot() > *explain_at) {
        explain_at.reset();
        std::ignore = print_waits(other, "allocation", id);
      }
      return false;
    });
  }

  Status await_restart(const Stub& alloc) {
    const Strings named = tasks_of(alloc);
    const auto has_restarted = [&](const Named<types::TaskState>& task) {
      const types::TaskState* before = find_named(before_[alloc.ID], task.name);
      const bool is_meant = before != nullptr && before->State == "running" &&
                            (named[0].empty() || std::ranges::count(named, task.name) > 0);
      return !is_meant || task.value.State == "dead" ||
             (task.value.Restarts > before->Restarts && task.value.State == "running");
    };
    const Stub after = TRY(await(alloc.ID, [&](const Stub& now) {
      return !now.Outcome.empty() || std::ranges::all_of(or_empty(now.TaskStates), has_restarted);
    }));
    if (after.Outcome == "failed" || after.Outcome == "lost")
      return unavailable("it has ended as {}", std::string(after.Outcome));
    return {};
  }

  Status await_replacement(const Stub& alloc) {
    const auto is_blocked = [&] {
      const auto evals =
          Session(session_).get<std::vector<types::Evaluation>>(job_path(job_.id, "/evaluations"));
      return std::ranges::count(or_empty(evals), "blocked", &types::Evaluation::Status) > 0;
    };
    const std::string next =
        TRY(await(alloc.ID, [&](const Stub& now) {
          return !now.NextAllocation.empty() || (!now.Outcome.empty() && is_blocked());
        })).NextAllocation;
    if (next.empty())
      return unavailable("its replacement cannot be placed: see {}",
                         model::remedy("why", {job_.id}, job_.namespace_));
    const Stub successor =
        TRY(await(next, [](const Stub& now) { return now.ClientStatus != "pending"; }));
    print("    Allocation {} is replaced by {}, which is {}\n", name_of(alloc.ID), name_of(next),
          std::string(successor.ClientStatus));
    return successor.ClientStatus == "running" || successor.Outcome == "succeeded"
               ? Status()
               : unavailable("its replacement does not run");
  }

  Session session_;
  types::Job job_;
  const Invocation& invocation_;
  std::map<std::string, Keyed<types::TaskState>> before_;
  std::size_t failures_ = 0;
};

ExitCode restart_job(const Invocation& invocation) {
  TRY(check_restart_flags(invocation));
  Session session = TRY(Session::open(invocation));
  const std::string id = TRY(session.find_job(invocation.argument(0)));
  types::Job job = TRY(session.get<types::Job>(job_path(id)));
  if (invocation.on("reschedule") && job.type == "sysbatch")
    return invalid("a sysbatch job cannot be rescheduled");
  return JobRestart(std::move(session), std::move(job), invocation).run();
}

}  // namespace

Commands job_restart_commands() {
  return {{"job restart",
           "JOB",
           "Restart a job's allocations, a batch at a time",
           "Each waits until its group's disruption budget allows it. A batch is over once its "
           "tasks run\nagain. With no terminal, give -yes or -on-error fail.",
           {{"all-tasks", "", "Also run the tasks that have finished, such as prestart, again."},
            {"task", "NAME", "Restart only this task. May repeat."},
            {"group", "NAME", "Only this group. May repeat."},
            {"batch-size", "N", "How many at once, or a percentage. Default: 1."},
            {"batch-wait", "DURATION", R"(Between batches, or "ask". Default: 0s.)"},
            {"on-error", "WHAT", R"("ask" whether to go on, or "fail". Default: ask.)"},
            {"reschedule", "", "Replace the allocations, and do not restart them in place."},
            {"no-shutdown-delay", "", "With -reschedule, skip shutdown_delay."},
            {"ignore-budget", "", "Do not wait for a disruption budget."},
            {"yes", "", "Answer yes to every question."},
            verbose_flag()},
           restart_job}};
}

}  // namespace drover::cli
