// What the node says of each allocation, and of what it waits for.

#include "core/node/runner.h"
#include "core/node/starting.h"
#include "core/node/template_reader.h"
#include "formats/drivers/registry.h"

namespace drover::node {
namespace {

using Code = model::Reason::Code;

std::string describe_stop(const Task& task, const Live& live, const Timetable& stop) {
  const std::string name = quote(task.status.name);
  const std::string grace =
      fmt::format("{} ({})", format_duration(std::max(stop.kill_at - stop.signal_at, Duration{})),
                  name_of(stop.set_by));
  if (live.signal_announced)
    return fmt::format("Task {} has been signalled, and has {} to exit", name, grace);
  return fmt::format(
      "Task {} will be signalled after {}, and then has {} to exit", name,
      live.stop_begun ? "its shutdown_delay" : "the tasks that it serves have exited", grace);
}

model::Reason wait_for_turn(const Live& live, const std::string& task, std::string remedy) {
  const bool is_for_user = live.user_turn != UserTurn::kNone;
  const char* change = live.change.empty() ? "a changed template" : "a new token";
  return {is_for_user ? Code::kBudget : Code::kTemplate,
          fmt::format("Task {} restarts for {} once a server gives it its turn", quote(task),
                      is_for_user ? "a user" : change),
          {},
          {},
          std::move(remedy)};
}

}  // namespace

std::optional<model::Reason> Runner::wait_of_templates(const Task& task, const Alloc& alloc) const {
  const bool has_started = task.live()->started;
  model::Reason reason{
      .code = alloc.ending ? Code::kStopping : Code::kTemplate,
      .remedy = model::remedy(alloc.ending ? "alloc stop -now" : "alloc stop",
                              {alloc.assignment.id.short_text()}, job_of(alloc).namespace_)};
  const std::string subject =
      fmt::format("Task {} {}", quote(task.status.name),
                  has_started ? "runs on with its last rendering" : "waits to start");
  for (const Rendering& rendering : task.renderings) {
    if (!rendering.trouble.empty()) {
      reason.message = fmt::format("{}. {}", subject, rendering.trouble);
      if (!rendering.remedy.empty()) reason.remedy = rendering.remedy;
      return reason;
    }
    for (const model::Query& query : rendering.queries) {
      if (has_started || !query.is_for_server() || answers_->entries.contains(query)) continue;
      const bool is_secret = std::ranges::count(rendering.secret_queries, query) > 0;
      reason.message = fmt::format("{}, until a server tells of {}", subject,
                                   is_secret ? "what a template reads" : describe(query));
      return reason;
    }
  }
  return std::nullopt;
}

std::optional<model::Reason> Runner::wait_of_live(const Task& task, const Alloc& alloc) const {
  const Live& live = *task.live();
  const model::Job& job = job_of(alloc);
  const model::Task& spec = *group_of(alloc).find_task(task.status.name);
  const auto command = [&](std::string_view words) {
    return model::remedy(words, {alloc.assignment.id.short_text()}, job.namespace_);
  };
  const std::optional<Instant> kill_at =
      live.stop ? std::optional(now_.wall_at(live.stop->kill_at)) : std::nullopt;
  const std::string* trouble = lookup(node_->conditions.ailing_drivers, spec.driver);
  const std::optional<Instant> ending_since =
      alloc.ending ? std::optional(now_.wall_at(alloc.ending->since)) : std::nullopt;
  if (live.start_called_off && !live.started)
    return {{Code::kStopping,
             fmt::format("Task {} is being started, and stops once {} has answered",
                         quote(spec.name), formats::traits_of(spec).engine),
             ending_since,
             {},
             command("alloc stop -now")}};
  if (live.stop && (live.signal_announced || spec.hook() != model::Hook::kPoststop))
    return {{Code::kStopping,
             describe_stop(task, live, *live.stop) + (trouble == nullptr ? "" : "; " + *trouble),
             ending_since, kill_at, command("alloc stop -now")}};
  if (std::optional<model::Reason> wait = wait_of_credentials(task, alloc)) return wait;
  if (std::optional<model::Reason> wait = wait_of_templates(task, alloc)) return wait;
  const std::string_view way_out = alloc.ending ? "alloc stop -now" : "alloc stop";
  if (!live.started && !live.awaits.empty())
    return {{alloc.ending ? Code::kStopping : Code::kStarting,
             fmt::format("Task {}: {}{}", quote(spec.name), live.awaits,
                         trouble == nullptr ? "" : "; " + *trouble),
             task.status.events.back().time, kill_at, command(way_out)}};
  if (trouble != nullptr)
    return {{Code::kUnreachable,
             fmt::format("The state of task {} is unknown: {}", quote(spec.name), *trouble),
             {},
             kill_at,
             command(way_out)}};
  if (live.awaits_turn && !alloc.ending)
    return wait_for_turn(live, spec.name, command("alloc restart"));
  if (!alloc.ending) return std::nullopt;
  return {{Code::kStopping, fmt::format("The poststop task {} runs to its end", quote(spec.name)),
           task.status.started_at, kill_at, command(way_out)}};
}

std::optional<model::Reason> Runner::wait_of(const Task& task, const Alloc& alloc) const {
  const model::Job& job = job_of(alloc);
  const model::Group& group = group_of(alloc);
  const auto quoted = [&] { return quote(task.status.name); };
  const auto command = [&](std::string_view words) {
    return model::remedy(words, {alloc.assignment.id.short_text()}, job.namespace_);
  };
  if (task.live() != nullptr) return wait_of_live(task, alloc);
  const std::optional<StartWait> hold = start_wait_of(task, alloc, group, now_.steady);
  if (!hold) {
    if (!held_until_) return std::nullopt;
    return {{Code::kUnreachable,
             fmt::format("Task {} starts once its agent, which was away, has heard from a server",
                         quoted()),
             {},
             now_.wall_at(*held_until_)}};
  }
  switch (hold->kind) {
    case StartWait::Kind::kNotDue:
    case StartWait::Kind::kNoRoom: break;  // Reported once, for the whole allocation.
    case StartWait::Kind::kSchedule:
      return {{Code::kScheduled,
               fmt::format("Task {} is outside its schedule", quoted()),
               {},
               model::state_of(*group.find_task(task.status.name)->schedule->cron, now_.wall)
                   .value_or(model::WindowState{})
                   .until,
               model::remedy("job stop", {job.id}, job.namespace_)}};
    case StartWait::Kind::kBackOff: {
      const model::TaskEvent* setback = model::latest_setback(task.status);
      return {{Code::kBackOff,
               fmt::format("Task {} waits before restart number {}{}", quoted(),
                           task.status.restarts, setback == nullptr ? "" : ": " + setback->message),
               task.status.last_restart, now_.wall_at(std::get<BackingOff>(task.phase).until),
               command("alloc restart")}};
    }
    case StartWait::Kind::kSetup: {
      const StageTraits* stage = alloc.awaited_stage(group);
      const Code code = stage == nullptr ? Code::kStarting : stage->code;
      const std::string_view doing =
          alloc.setup.progress.empty() && stage != nullptr ? stage->doing : alloc.setup.progress;
      return {{alloc.ending ? Code::kStopping : code,
               fmt::format("Task {}: {}", quoted(), doing),
               task.status.events.back().time,
               {},
               command(alloc.ending ? "alloc stop -now" : "alloc stop")}};
    }
    case StartWait::Kind::kOtherTask:
      if (alloc.ending) break;  // The other task's own stop explains the wait.
      return {{Code::kDependency,
               fmt::format("Task {} waits for task {}", quoted(), quote(hold->other->status.name)),
               hold->other->status.started_at,
               {},
               command("alloc stop")}};
  }
  return std::nullopt;
}

model::Report Runner::report_on(const Alloc& alloc) const {
  model::Report report{
      alloc.assignment.id, {}, alloc.outcome, alloc.ending && alloc.ending->timed_out};
  if (const model::Reason* obstacle = lookup(obstacles_, alloc.assignment.id))
    report.waits.push_back(*obstacle);
  for (const Task& task : alloc.tasks) {
    report.tasks.push_back(task.status);
    if (std::optional<model::Reason> wait = wait_of(task, alloc))
      report.waits.push_back(*std::move(wait));
  }
  report.spec = alloc.assignment.spec;
  if (alloc.assignment.allotment.addresses.empty()) report.addresses = alloc.addresses;
  if (alloc.awaits_turn()) report.restart_asked = alloc.turns_asked;
  report.is_restart_for_user =
      alloc.awaits_turn() && std::ranges::none_of(alloc.tasks, [](const Task& task) {
        return task.live() != nullptr && task.live()->awaits_turn &&
               task.live()->user_turn == UserTurn::kNone;
      });
  if (const Monitor* monitor = monitor_of(report.id)) monitor->describe(alloc, now_, report);
  for (model::Reason& wait : report.waits) {
    wait.message = abbreviate(std::move(wait.message), model::kMaxReportedText);
    if (wait.remedy.size() > model::kMaxReportedText)  // A truncated command could do harm.
      wait.remedy = model::remedy("alloc stop", {report.id.short_text()}, job_of(alloc).namespace_);
  }
  if (const auto* queries = lookup(queries_, report.id))
    std::ranges::copy_if(*queries, std::back_inserter(report.queries),
                         &model::Query::is_for_server);
  report.lacks_answers = !std::ranges::all_of(
      report.queries, [&](const model::Query& query) { return answers_->entries.contains(query); });
  return report;
}

std::vector<model::Report> Runner::full_report() const {
  std::vector<model::Report> reports;
  reports.reserve(allocs_.size());
  for (const auto& [id, alloc] : allocs_) {
    model::Report& report = reports.emplace_back(report_on(alloc));
    const model::Job& job = job_of(alloc);
    report.namespace_ = job.namespace_;
    report.job = job.id;
    report.group = alloc.assignment.group;
    report.name = model::alloc_name(job.id, alloc.assignment.group, alloc.assignment.index);
  }
  return reports;
}

}  // namespace drover::node
