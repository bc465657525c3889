#include "core/node/monitor.h"

#include <algorithm>

#include "base/check.h"
#include "base/digest.h"
#include "base/probe.h"
#include "base/reflect.h"
#include "core/node/environment.h"
#include "core/node/service_address.h"
#include "model/sets/group_rules.h"

namespace drover::node {
namespace {

using enum CheckStatus;

constexpr std::size_t kOutputStored = 200;
constexpr std::size_t kMostReasons = 5;

// A script check's command is interpolated later, where its task's folders are known.
model::Check filled_in(model::Check check, const Environment& environment) {
  for (std::string* text :
       {&check.name, &check.path, &check.body, &check.tls_server_name, &check.grpc_service})
    *text = environment.interpolate(*text);
  for (auto& [name, values] : check.header) values = environment.interpolate(values);
  return check;
}

// The id is a digest of the whole check, so that a check which an update changes starts afresh.
std::string id_of(const CheckTarget& probe) {
  JsonWriter out;
  reflect::write<reflect::Keys::kMember>(out, probe.check);
  // Members that are newer than the stored ids count only when they are set.
  const std::string members =
      replace_all(out.take(), R"(,"grpc_service":"","grpc_use_tls":false)", "");
  return digest("SHA256", fmt::format("{} {} {} {} {} {}", probe.service, probe.task, probe.host,
                                      probe.address, probe.port, members))
      .substr(0, 32);
}

CheckStatus first_status(const model::Check& check) {
  if (check.initial_status.empty()) return kPending;
  if (check.initial_status == "passing") return kPassing;
  return check.initial_status == "warning" ? kWarning : kCritical;
}

CheckStatus status_after(const Monitor::Watch& watch, CheckStatus result, CheckStatus before) {
  const model::Check& check = watch.probe->check;
  if (result == kPassing) return watch.passes >= check.success_before_passing ? kPassing : before;
  if (result == kWarning) return kWarning;
  if (watch.failures >= check.failures_before_critical) return kCritical;
  const bool warns =
      check.failures_before_warning > 0 && watch.failures >= check.failures_before_warning;
  return warns && before == kPassing ? kWarning : before;
}

bool is_good_enough(CheckStatus status, bool ignores_warnings) {
  return status == kPassing || (status == kWarning && ignores_warnings);
}

// As in Nomad, a task's service is registered while the task runs.
model::Registration registration_of(const Task& task) {
  using enum model::Registration;
  const Live* live = task.live();
  if (live == nullptr || task.status.is_paused || (!live->started && task.status.restarts == 0))
    return kAbsent;
  return live->started && !live->stop ? kRegistered : kRestarting;
}

// As in Nomad, a group's service is registered before its tasks start, and stays so when one of
// them fails or a template restarts it. Any other restart withdraws it for the shutdown_delay.
model::Registration registration_of(const Alloc& alloc) {
  using enum model::Registration;
  if (!alloc.admitted) return kAbsent;
  const bool is_draining = std::ranges::any_of(alloc.tasks, [](const Task& task) {
    const Live* live = task.live();
    return live != nullptr && live->stop && !live->signal_announced &&
           (!live->awaits_turn || live->user_turn != UserTurn::kNone);
  });
  return is_draining ? kRestarting : kRegistered;
}

model::Reason awaits_pass(const CheckTarget& probe, const CheckState& state, Now now) {
  return {
      model::Reason::Code::kUnhealthy,
      fmt::format("Check {} of service {} is {}{}{}", quote(probe.check.name), quote(probe.service),
                  name_of(state.status), state.output.empty() ? "" : ": ", state.output),
      now.wall_at(state.changed_at)};
}

}  // namespace

std::string_view name_of(CheckStatus status) {
  switch (status) {
    case kPending: return "pending";
    case kPassing: return "passing";
    case kWarning: return "warning";
    case kCritical: return "failing";
  }
  UNREACHABLE();
}

Monitor::Monitor(const Alloc& alloc, std::shared_ptr<const model::Job> job,
                 std::shared_ptr<const model::Node> node)
    : spec_(alloc.assignment.spec),
      job_(std::move(job)),
      node_(std::move(node)),
      group_(job_->find_group(alloc.assignment.group)),
      addresses_(alloc.addresses) {
  for (const Task& task : alloc.tasks) {
    values_.push_back(task.service_values);
    driver_addresses_.push_back(task.driver_addresses);
  }
  std::size_t size = 0;
  for (const model::Offer& offer : group_->offers()) {
    add(offer, alloc);
    size += entries_.back().instance.size();
    is_too_large_ = size > model::kMaxServicesSize;
    if (!is_too_large_) continue;
    entries_.clear();
    watches_.clear();
    break;
  }
}

bool Monitor::fits(const Alloc& alloc) const {
  return spec_ == alloc.assignment.spec && addresses_ == alloc.addresses &&
         std::ranges::equal(driver_addresses_, alloc.tasks, {}, {}, &Task::driver_addresses) &&
         std::ranges::equal(values_, alloc.tasks, {}, {}, &Task::service_values);
}

void Monitor::add(const model::Offer& offer, const Alloc& alloc) {
  const model::Assignment& assignment = alloc.assignment;
  Environment environment({.assignment = assignment,
                           .job = job_,
                           .node = node_,
                           .task = offer.task,
                           .addresses = alloc.addresses},
                          {});
  if (const Task* task = alloc.find_task(offer.task)) {
    for (const auto& [name, value] : task->service_values) {
      if (value != "${" + name + "}") environment.set(name, value);
    }
  }
  const model::Service& service = *offer.service;
  ServiceAddresses addresses(offer, *group_, alloc, *node_,
                             environment.interpolate(service.address));
  const Destination destination = addresses.of_service();
  model::Instance instance{.name = environment.interpolate(service.name),
                           .address = destination.address,
                           .port = destination.port,
                           .tags = environment.interpolate(service.tags),
                           .canary_tags = environment.interpolate(service.canary_tags),
                           .meta = environment.interpolate(service.meta),
                           .canary_meta = environment.interpolate(service.canary_meta),
                           .is_shared = service.provider == "consul",
                           .tagged_addresses = environment.interpolate(service.tagged_addresses),
                           .weights = service.weights.value_or(model::Weights{})};
  instance.id = fmt::format("_nomad-task-{}-{}-{}-{}", assignment.id.text(),
                            offer.task.empty() ? "group-" + group_->name : offer.task,
                            instance.name, service.port_label);
  if (std::ranges::any_of(entries_,
                          [&](const Entry& other) { return other.instance.id == instance.id; }))
    instance.id += fmt::format("-{}", entries_.size());
  Strings checks;
  for (const model::Check& check : service.checks) {
    const Destination target = addresses.of_check(check);
    CheckTarget probe{.check = filled_in(check, environment),
                      .service = instance.name,
                      .task = offer.task,
                      .host = offer.host_of(check),
                      .address = target.address,
                      .port = target.port};
    checks.push_back(id_of(probe));
    watches_[checks.back()].probe = std::make_shared<const CheckTarget>(std::move(probe));
  }
  if (addresses.awaits_driver()) awaiting_driver_.insert(offer.task);
  entries_.push_back({std::move(instance), offer.task, std::move(checks)});
}

std::vector<RunId> Monitor::runs_to_ask(const Alloc& alloc) {
  std::vector<RunId> runs;
  for (const std::string& name : awaiting_driver_) {
    const Live* live = alloc.find_task(name)->live();
    if (live != nullptr && live->started &&
        std::exchange(asked_runs_[name], live->run) != live->run)
      runs.push_back({alloc.assignment.id, live->run});
  }
  return runs;
}

// The epoch rises at each restart, and is 0 while there is nothing to serve. one-stop: it is 0 from
// the step that fixes a stop's timetable, which is before the shutdown_delay.
int Monitor::epoch_of(const Alloc& alloc, const std::string& task) const {
  int epoch = 0;
  for (const Task& each : alloc.tasks) {
    const model::Task& spec = *group_->find_task(each.status.name);
    const bool lasts = !spec.lifecycle || spec.is_sidecar();
    if (each.dead() || (task.empty() ? !lasts : spec.name != task)) continue;
    const Live* live = each.live();
    if (alloc.ending || live == nullptr || !live->started || live->stop) return 0;
    epoch = std::max(epoch, live->run);
  }
  return epoch;
}

// The tasks whose startup checks have yet to pass.
std::set<std::string> Monitor::still_starting(const Alloc& alloc) const {
  std::set<std::string> tasks;
  for (const auto& [id, state] : alloc.checks) {
    const CheckTarget& probe = *watches_.at(id).probe;
    if (probe.check.is_startup && state.status != kPassing) tasks.insert(probe.task);
  }
  return tasks;
}

std::optional<RunChecks> Monitor::follow_tasks(Alloc& alloc, Instant now) {
  bool has_changed = !std::exchange(has_ordered_, true) && !alloc.checks.empty();
  has_changed |=
      std::erase_if(alloc.checks, [&](const auto& entry) {
        const Watch* watch = lookup(watches_, entry.first);
        return watch == nullptr || epoch_of(alloc, watch->probe->task) != entry.second.epoch;
      }) > 0;
  for (auto& [id, watch] : watches_) {
    const int epoch = alloc.checks.contains(id) ? 0 : epoch_of(alloc, watch.probe->task);
    if (epoch == 0) continue;
    alloc.checks[id] = {epoch, first_status(watch.probe->check), now, now};
    watch = {watch.probe};
    has_changed = true;
  }
  const std::set<std::string> starting = still_starting(alloc);
  for (const auto& [id, state] : alloc.checks) {
    Watch& watch = watches_.at(id);
    const Task* host = alloc.find_task(watch.probe->host);
    const int run = host == nullptr || host->live() == nullptr ? 0 : host->live()->run;
    has_changed |= std::exchange(watch.host_run, run) != run;
    const bool has_target = watch.probe->check.type == "script" || !watch.probe->address.empty() ||
                            awaiting_driver_.empty();
    const bool is_due =
        has_target && (watch.probe->check.is_startup ? state.status != kPassing
                                                     : !starting.contains(watch.probe->task));
    has_changed |= std::exchange(watch.is_ordered, is_due) != is_due;
  }
  if (!has_changed) return std::nullopt;
  RunChecks order{alloc.assignment, job_, node_, {}, alloc.addresses};
  for (const auto& [id, state] : alloc.checks) {
    const Watch& watch = watches_.at(id);
    if (!watch.is_ordered) continue;
    order.checks.push_back(
        {{alloc.assignment.id, id, state.epoch},
         watch.probe,
         watch.host_run,
         std::max(state.began + watch.probe->check.initial_delay - now, Duration{})});
  }
  return order;
}

Monitor::Consequence Monitor::take(Alloc& alloc, const CheckId& id, CheckResult result, Now now) {
  CheckState* state = lookup(alloc.checks, id.check);
  if (state == nullptr || state->epoch != id.epoch) return {};
  Watch& watch = watches_.at(id.check);
  watch.passes = result.status == kPassing ? watch.passes + 1 : 0;
  watch.failures = result.status == kCritical ? watch.failures + 1 : 0;
  const CheckStatus status = status_after(watch, result.status, state->status);
  Consequence consequence{std::exchange(state->status, status) != status};
  if (consequence.changes_status) {
    state->changed_at = now.steady;
    state->output = trim(split(result.output.substr(0, kOutputStored), "\n")[0]);
  }
  watch.latest = std::move(result);
  watch.latest_at = now.wall;

  const model::CheckRestart rule = watch.probe->check.check_restart.value_or(model::CheckRestart{});
  const bool is_strike = watch.passes == 0 && !is_good_enough(status, rule.ignore_warnings) &&
                         now.steady >= state->began + rule.grace;
  watch.strikes = is_strike ? watch.strikes + 1 : 0;
  if (rule.limit > 0 && watch.strikes >= rule.limit) consequence.restarts = watch.probe.get();
  probe<"a failing check restarts its task">(consequence.restarts != nullptr);
  return consequence;
}

// Whether the check counts towards the allocation's health, which deployments, drains and budgets
// use.
bool Monitor::counts(const Alloc& alloc, const CheckTarget& probe) const {
  const auto is_paused = [&](const Task& task) {
    return task.status.is_paused && (probe.task.empty() || probe.task == task.status.name);
  };
  if (probe.check.on_update == "ignore" || std::ranges::any_of(alloc.tasks, is_paused))
    return false;
  return probe.task.empty() || (!alloc.find_task(probe.task)->dead() &&
                                group_->find_task(probe.task)->hook() != model::Hook::kPoststop);
}

void Monitor::describe(const Alloc& alloc, Now now, model::Report& report) const {
  if (alloc.ending) return;
  if (is_too_large_) {
    report.checks_fail = true;
    report.waits.push_back(
        {.code = model::Reason::Code::kUnhealthy,
         .message = fmt::format(
             "It is not listed, since its services exceed the limit of {} KiB once filled in",
             model::kMaxServicesSize >> 10U),
         .remedy = model::remedy("job stop", {job_->id}, job_->namespace_)});
  }
  const auto status_of = [&](const std::string& id) {
    const CheckState* state = lookup(alloc.checks, id);
    return state == nullptr ? kPending : state->status;
  };
  for (const Entry& entry : entries_) {
    if (!model::rules_of(*group_).lists_services) break;
    model::Instance& instance = report.services.emplace_back(entry.instance);
    instance.registration =
        entry.task.empty() ? registration_of(alloc) : registration_of(*alloc.find_task(entry.task));
    instance.is_ready =
        epoch_of(alloc, entry.task) > 0 && std::ranges::all_of(entry.checks, [&](const auto& id) {
          return status_of(id) == kPassing;
        });
    if (!instance.address.empty() ||
        (awaiting_driver_.empty() && !group_->network().has_namespace()))
      continue;
    instance.registration = model::Registration::kAbsent;
    instance.is_ready = false;
  }
  for (const auto& [id, watch] : watches_) {
    const CheckTarget& probe = *watch.probe;
    if (is_good_enough(status_of(id), probe.check.on_update == "ignore_warnings")) continue;
    report.checks_fail = report.checks_fail || counts(alloc, probe);
    const CheckState* state = lookup(alloc.checks, id);
    if (state == nullptr || report.waits.size() >= kMostReasons) continue;
    report.waits.emplace_back(awaits_pass(probe, *state, now)).remedy =
        model::remedy("alloc restart", {alloc.assignment.id.short_text()}, job_->namespace_);
  }
}

}  // namespace drover::node
