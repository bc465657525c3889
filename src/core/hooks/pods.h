#pragma once

// What a request to a Kubernetes node does to each pod. A Drover server decides this for itself.

#include "core/hooks/calls.h"

namespace drover::hooks {

struct Pod {
  Duration grace{};  // Once the pod has been told to stop, this is the grace period in force.
  std::optional<Instant> told_at{};  // When the pod was told to stop.
  bool tolerates_cordon = false;
  Instant created_at{};
};

struct Move {
  enum class Kind : std::uint8_t {
    kWait,
    kEvict,  // Evict the pod if its disruption budget allows.
    // Delete the pod whatever its budget. A repeat lets a kubelet shorten the grace period.
    kDelete,
  };
  Kind kind = Kind::kWait;
  std::chrono::seconds grace{};
};

bool must_leave(const Pod& pod, const NodeRequest& request);
Move move_for(const Pod& pod, const NodeRequest& request, Instant now);
bool is_overdue(const Pod& pod, Instant now);

}  // namespace drover::hooks
