#pragma once

#include <cstdint>
#include <string>

#include "model/job.h"

namespace drover::model {

struct Capacity {
  std::int64_t cpu = 0;  // MHz.
  std::int64_t memory_mb = 0;
  std::int64_t disk_mb = 0;

  Capacity operator+(const Capacity& other) const {
    return {cpu + other.cpu, memory_mb + other.memory_mb, disk_mb + other.disk_mb};
  }
  Capacity operator-(const Capacity& other) const {
    return {cpu - other.cpu, memory_mb - other.memory_mb, disk_mb - other.disk_mb};
  }
  [[nodiscard]] bool fits_in(const Capacity& room) const {
    return cpu <= room.cpu && memory_mb <= room.memory_mb && disk_mb <= room.disk_mb;
  }
  // The first dimension in which this exceeds `room`; empty if it fits.
  [[nodiscard]] std::string_view excess_over(const Capacity& room) const;
  bool operator==(const Capacity&) const = default;
};

// The peak resource use of one allocation of the group, not counting reserved cores.
Capacity demand_of(const Group& group);
int cores_of(const Group& group);

// What one allocation holds of its node.
struct Allotment {
  Capacity capacity;
  std::vector<Port> ports;
  std::vector<int> cores;  // Dealt to the tasks that ask for some, in the order of their names.
  bool may_burst = false;  // Whether `memory_max` counts.
  // On a bridge or on the cluster network, each with its subnet's length. In a request, the mode.
  Strings addresses{};

  [[nodiscard]] std::vector<int> cores_for(const Group& group, const Task& task) const;
  bool operator==(const Allotment&) const = default;
};

// Whether two allocations cannot hold these ports at once.
inline bool collide(const Port& newcomer, const Port& held) {
  const bool is_same_address = newcomer.host_ip.empty() || held.host_ip.empty()
                                   ? newcomer.host_network == held.host_network
                                   : newcomer.host_ip == held.host_ip;
  return newcomer.value == held.value && is_same_address && !newcomer.ignore_collision;
}

}  // namespace drover::model
