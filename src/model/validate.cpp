#include "model/validate.h"

#include <algorithm>
#include <map>
#include <set>

#include "model/ranges.h"

namespace drover::model {
namespace {

void validate_group(const Group& group, const Job& job, const Place& place) {
  validate_name(group.name, "task group", place);

  place.require(!group.tasks.empty(), "", "Missing tasks for task group");
  place.require(group.tasks.size() <= kMaxTasks, "", "a group has a limit of {} tasks", kMaxTasks);
  place.require(std::ranges::count(group.tasks, true, &Task::leader) <= 1, "",
                "Only one task may be marked as leader");
  place.require(
      group.tasks.empty() || std::ranges::count(group.tasks, Hook::kMain, &Task::hook) > 0, "",
      "Task group must have at least one main task, with no lifecycle block");
  place.at("ephemeral_disk")
      .require(group.ephemeral_disk.size_mb >= 10, "size", "minimum DiskMB value is 10; got {}",
               group.ephemeral_disk.size_mb);
  validate_wait(group.shutdown_delay.value_or(0s), "shutdown_delay", "ShutdownDelay", place);
  validate_constraints(group.constraints, place);
  validate_preferences(group.affinities, group.spreads, job, place);
  validate_networks(group, place.at(numbered_step("network", 0)));
  validate_policies(group, job, place);
  validate_volumes(group, place);
  validate_services(group, place);
  std::set<std::string> names;
  for (const Task& task : group.tasks) {
    const Place here = place.at(labelled_step("task", task.name));
    here.require(names.insert(task.name).second, "", "this redefines the task {}",
                 quote(task.name));
    validate_task(task, group, here);
    validate_task_storage(task, group, here);
    validate_preferences(task.affinities, {}, job, here);
  }
}

void warn_of_updates(const Group& group, const Job& job, Strings& warnings) {
  if (!group.update || group.update->canary == 0) return;
  const std::string where = labelled_step("group", group.name);
  if (!group.rolls()) {
    warnings.push_back(where + ": with max_parallel = 0 there is no deployment, and no canary");
  } else if (!job.is_system() && group.update->canary > group.count && group.count > 0) {
    warnings.push_back(
        fmt::format("{}: it gets one canary for each replica, so only {}", where, group.count));
  }
  if (group.rolls() && !job.is_system() && group.ephemeral_disk.is_handed_on())
    warnings.push_back(where +
                       ": a canary starts with an empty ephemeral_disk, so the data of the replica "
                       "that it replaces is not handed on");
}

void warn_of_consul(const Group& group, Strings& warnings) {
  std::set<std::string> names;
  for (const Offer& offer : group.offers()) {
    if (offer.service->provider == "consul") names.insert(quote(offer.service->name));
  }
  if (names.empty()) return;
  warnings.push_back(fmt::format(
      R"({}: the built-in catalog serves {} in place of the provider "consul", and no Consul is )"
      R"(told. Set provider = "nomad" to say that this is meant)",
      labelled_step("group", group.name), join({names.begin(), names.end()}, ", ")));
}

}  // namespace

void validate_name(std::string_view name, std::string_view kind, const Place& place) {
  place.require(!name.empty(), "", "Missing {} name", kind);
  place.require(name.size() <= kMaxNameLength, "", "a {} name has a limit of {} bytes", kind,
                kMaxNameLength);
  place.require(std::ranges::none_of(name, [](unsigned char c) { return c < ' ' || c == 0x7f; }),
                "", "a {} name cannot include null or control characters", kind);
}

void validate_wait(Duration wait, std::string_view key, std::string_view name, const Place& place) {
  place.require(wait >= 0s, key, "{} must be a positive value", name);
  place.require(wait <= kLongestWait, key, "{} exceeds the limit of {}", name,
                format_duration(kLongestWait));
}

void validate(const Job& job, const Place& place) {
  validate_name(job.id, "job", place);
  if (job.name != job.id) validate_name(job.name, "job", place.at("name"));
  place.require(!contains(job.id, " "), "", "Job ID contains a space");
  place.require(job.type == "service" || job.is_batch() || job.is_system(), "type",
                "Invalid job type: {}.{}", quote(job.type),
                did_you_mean(job.type, {"service", "batch", "system", "sysbatch"}));
  place.require(job.priority >= 1 && job.priority <= 100, "priority",
                "job priority must be between [1, 100]");
  place.require(std::ranges::count(job.datacenters, "") == 0, "datacenters",
                "Job datacenter must be non-empty string");
  place.require(!job.task_groups.empty(), "", "Missing job task groups");
  place.require(job.task_groups.size() <= kMaxGroups, "", "a job has a limit of {} groups",
                kMaxGroups);
  if (!validate_size(job, place)) return;
  validate_launches(job, place);
  validate_constraints(job.constraints, place);
  validate_preferences(job.affinities, job.spreads, job, place);
  std::set<std::string> names;
  for (const Group& group : job.task_groups) {
    const Place here = place.at(labelled_step("group", group.name));
    here.require(names.insert(group.name).second, "", "this redefines the group {}",
                 quote(group.name));
    validate_group(group, job, here);
  }
  validate_counts(job, place);
}

void validate_counts(const Job& job, const Place& place) {
  std::int64_t total = 0;
  for (const Group& group : job.task_groups) {
    validate_count(group, job, place.at(labelled_step("group", group.name)));
    total += std::min(group.count, kMaxCount);
  }
  place.require(total <= kMaxCount, "", "the groups' total count exceeds the limit of {}",
                kMaxCount);
}

Strings warnings_for(const Job& job) {
  Strings warnings;
  for (const Group& group : job.task_groups) {
    const std::string where = labelled_step("group", group.name);
    if (std::ranges::any_of(group.all_networks(), &Network::m_bits)) {
      warnings.push_back(where + ": mbits is deprecated and has no effect");
    }
    if (std::ranges::any_of(group.tasks, [](const Task& t) { return t.resources.disk_mb != 0; })) {
      warnings.push_back(where + ": resources.disk has no effect; set ephemeral_disk.size");
    }
    for (const Task& task : group.tasks) {
      for (const std::string& warning : warnings_about_identities(task))
        warnings.push_back(
            fmt::format("{} > {}: {}", where, labelled_step("task", task.name), warning));
      if (!task.scaling_policies.empty())
        warnings.push_back(fmt::format("{} > {}: scaling is stored, but nothing sizes a task by it",
                                       where, labelled_step("task", task.name)));
      if (!lacks_unit(task.kill_timeout)) continue;
      warnings.push_back(
          fmt::format("{} > {}: kill_timeout is only {}, since a bare number counts nanoseconds",
                      where, labelled_step("task", task.name), format_duration(task.kill_timeout)));
    }
    if (group.disruption_budget && group.disruption_budget->needed_of(group.count) > group.count)
      warnings.push_back(
          where + ": disruption_budget asks for more replicas than count, so it can never be met");
    if (group.disruption_budget && group.ephemeral_disk.is_handed_on() && group.count > 0 &&
        group.disruption_budget->needed_of(group.count) == group.count)
      warnings.push_back(
          where +
          ": its ephemeral_disk is handed on only after a stop, and its disruption_budget allows "
          "none, so an update waits until each replica is stopped by hand");
    warn_of_updates(group, job, warnings);
    warn_of_consul(group, warnings);
  }
  return warnings;
}

}  // namespace drover::model
