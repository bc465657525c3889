#include "model/sets/job_set.h"

#include <algorithm>

namespace drover::model {

const Strings& failure_action_names() {
  static const Strings kNames{"FailJobSet", "RestartJobSet", "RestartJobSetAndIgnoreMaxRestarts",
                              "RestartJob", "RestartJobAndIgnoreMaxRestarts"};
  return kNames;
}

int members_of(const Job& job) { return member_number(job, "", 0); }

int width_of(const Group& group) {
  return group.pod ? std::min(group.pod->parallelism, group.count) : group.count;
}

int width_of(const Job& job) {
  int width = 0;
  for (const Group& group : job.task_groups) width += width_of(group);
  return width;
}

int member_number(const Job& job, std::string_view group, int index) {
  for (const Group& each : job.task_groups) {
    if (each.name == group) break;
    index += each.count;
  }
  return index;
}

const ReplicatedJob* JobSet::find(std::string_view name) const {
  const auto found = std::ranges::find(replicated_jobs, name, &ReplicatedJob::name);
  return found == replicated_jobs.end() ? nullptr : &*found;
}

std::string JobSet::child_name(const ReplicatedJob& kind, int index) const {
  return fmt::format("{}-{}-{}", key.id, kind.name, index);
}

bool JobSet::has_child_named(std::string_view id) const {
  const int index = parse_integer<int>(id.substr(id.rfind('-') + 1)).value_or(-1);
  return index >= 0 && std::ranges::any_of(replicated_jobs, [&](const ReplicatedJob& kind) {
           return index < kind.replicas && child_name(kind, index) == id;
         });
}

std::vector<Dependency> JobSet::dependencies_of(const ReplicatedJob& kind) const {
  std::vector<Dependency> all = kind.depends_on;
  for (const ReplicatedJob& earlier : replicated_jobs) {
    if (!starts_in_order || &earlier == &kind) break;
    all.push_back({earlier.name});
  }
  return all;
}

Role JobSet::role_of(const ReplicatedJob& kind) const {
  Role role{.name = key.id,
            .replicated_job = kind.name,
            .replicas = kind.replicas,
            .group_name = kind.group_name,
            .subdomain = subdomain,
            .is_gang = is_gang,
            .exclusive_key = kind.exclusive_key};
  for (const ReplicatedJob& each : replicated_jobs) {
    const auto extend = [&](Role::Span& span) {
      if (&each == &kind) span = {span.jobs, span.jobs, span.members, span.members};
      span.jobs += each.replicas;
      span.members += each.replicas * members_of(each.job);
    };
    extend(role.in_set);
    if (each.group_name == kind.group_name) extend(role.in_group);
  }
  if (coordinator)
    role.coordinator = fmt::format("{}-{}-{}-{}.{}", key.id, coordinator->replicated_job,
                                   coordinator->job_index, coordinator->pod_index, subdomain);
  return role;
}

Job JobSet::child(const ReplicatedJob& kind, Role first, int index) const {
  Job job = kind.job;
  job.id = job.name = child_name(kind, index);
  Role& role = job.job_set.emplace(std::move(first));
  role.index = index;
  for (Role::Span* span : {&role.in_set, &role.in_group}) {
    span->job_index += index;
    span->first_rank += index * members_of(job);
  }
  if (coordinator && coordinator->replicated_job == kind.name && coordinator->job_index == index)
    role.coordinator_index = coordinator->pod_index;
  return job;
}

}  // namespace drover::model
