#include "programs/sim/witness/arithmetic.h"

#include <algorithm>
#include <map>

namespace drover::sim {
namespace {

bool has_hook(const model::Task& task, std::string_view hook) {
  return task.lifecycle && task.lifecycle->hook == hook;
}

bool runs_beside(const model::Task& task) {
  return task.lifecycle && task.lifecycle->sidecar && !is_poststop(task);
}

// The sets of tasks that run together.
std::vector<std::vector<const model::Task*>> phases_of(const model::Group& group) {
  std::vector<std::vector<const model::Task*>> phases(3);
  std::vector<const model::Task*> sidecars;
  for (const model::Task& task : group.tasks) {
    const bool is_prestart = has_hook(task, "prestart");
    if (is_poststop(task)) {
      phases[2].push_back(&task);
    } else if (!is_prestart || runs_beside(task)) {
      phases[1].push_back(&task);
    }
    if (!is_prestart) continue;
    if (!group.pod) {
      phases[0].push_back(&task);
    } else if (runs_beside(task)) {
      sidecars.push_back(&task);
    } else {
      // A pod's init containers run one at a time, beside the sidecars that come before them.
      phases.emplace_back(sidecars).push_back(&task);
    }
  }
  return phases;
}

}  // namespace

bool is_poststop(const model::Task& task) { return has_hook(task, "poststop"); }

bool does_the_work(const model::Task& task) { return !is_poststop(task) && !runs_beside(task); }

int stop_rank(const model::Task& task) {
  if (does_the_work(task)) return task.leader ? 0 : 1;
  return runs_beside(task) ? 2 : 3;
}

Duration grace_of(const model::Task& task, const model::Node& node) {
  return std::min(task.kill_timeout, node.max_kill_timeout);
}

Duration stop_length(const model::Group& group, const model::Node& node) {
  std::map<int, Duration> slowest;  // By rank.
  for (const model::Task& task : group.tasks) {
    if (is_poststop(task)) continue;
    Duration& time = slowest[stop_rank(task)];
    time = std::max(time, task.shutdown_delay + grace_of(task, node));
  }
  Duration length = group.shutdown_delay.value_or(0s);
  for (const auto& [rank, time] : slowest) length += time;
  return length;
}

Duration poststop_reserve(const model::Group& group, const model::Node& node) {
  Duration reserve{};
  for (const model::Task& task : group.tasks) {
    if (is_poststop(task)) reserve = std::max(reserve, 30s + grace_of(task, node));
  }
  return reserve;
}

int least_available(const model::Group& group) {
  const model::DisruptionBudget& budget = *group.disruption_budget;
  const std::string amount(*budget.amount());
  int replicas = std::stoi(amount);
  if (amount.ends_with('%')) {
    const int hundredths = replicas * group.count;
    replicas = (hundredths / 100) + (hundredths % 100 == 0 ? 0 : 1);
  }
  return budget.is_floor() ? replicas : std::max(group.count - replicas, 0);
}

std::optional<Instant> eviction_time(const model::Group& group, const model::Taint& taint) {
  for (const model::Toleration& toleration : group.tolerations) {
    if (!toleration.key.empty() && toleration.key != taint.key) continue;
    if (!toleration.effect.empty() && toleration.effect != taint.effect) continue;
    if (toleration.operator_ != "Exists" && toleration.value != taint.value) continue;
    if (!toleration.duration) return std::nullopt;
    return taint.time_added + std::max(*toleration.duration, Duration{});
  }
  return taint.time_added;
}

model::Capacity peak_demand(const model::Group& group) {
  model::Capacity peak{.disk_mb = group.ephemeral_disk.size_mb};
  for (const std::vector<const model::Task*>& phase : phases_of(group)) {
    model::Capacity sum;
    for (const model::Task* task : phase) {
      sum.cpu += task->resources.cpu;
      sum.memory_mb += task->resources.memory_mb;
    }
    peak.cpu = std::max(peak.cpu, sum.cpu);
    peak.memory_mb = std::max(peak.memory_mb, sum.memory_mb);
  }
  return peak;
}

}  // namespace drover::sim
