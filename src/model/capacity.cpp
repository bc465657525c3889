#include "model/capacity.h"

#include <algorithm>

#include "model/sets/group_rules.h"

namespace drover::model {

std::string_view Capacity::excess_over(const Capacity& room) const {
  if (cpu > room.cpu) return "cpu";
  if (memory_mb > room.memory_mb) return "memory";
  return disk_mb > room.disk_mb ? "disk" : "";
}

Capacity demand_of(const Group& group) {
  const bool in_order = rules_of(group).prestarts_in_order;
  Capacity before;
  Capacity during;
  Capacity after;
  for (const Task& task : group.tasks) {
    const Capacity own{task.resources.cpu, task.resources.memory_mb};
    const Hook hook = task.hook();
    if (hook == Hook::kPrestart && in_order && !task.is_sidecar()) {
      // Ordered prestart tasks run one at a time, beside the sidecars listed before them.
      before = {std::max(before.cpu, during.cpu + own.cpu),
                std::max(before.memory_mb, during.memory_mb + own.memory_mb)};
    } else if (hook == Hook::kPrestart && !in_order) {
      before = before + own;
    }
    if (hook == Hook::kPoststop) {
      after = after + own;
    } else if (hook != Hook::kPrestart || task.is_sidecar()) {
      during = during + own;
    }
  }
  return {std::max({before.cpu, during.cpu, after.cpu}),
          std::max({before.memory_mb, during.memory_mb, after.memory_mb}),
          group.ephemeral_disk.size_mb};
}

int cores_of(const Group& group) {
  int cores = 0;
  for (const Task& task : group.tasks) cores += task.resources.cores;
  return cores;
}

std::vector<int> Allotment::cores_for(const Group& group, const Task& task) const {
  auto first = cores.begin();
  for (const Task& other : group.tasks) first += other.name < task.name ? other.resources.cores : 0;
  return {first, first + task.resources.cores};
}

}  // namespace drover::model
