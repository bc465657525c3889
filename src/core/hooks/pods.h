#pragma once

// What a request to a Kubernetes node does to each pod. A Drover server decides this for itself.

#include "core/hooks/calls.h"

namespace drover::hooks {

struct Pod {
  Duration grace{};                  // Once it has been told to stop, the one in force.
  std::optional<Instant> told_at{};  // To stop.
  bool tolerates_cordon = false;
  Instant created_at{};
};

struct Move {
  enum class Kind : std::uint8_t {
    kWait,
    kEvict,   // If its budget allows.
    kDelete,  // Whatever its budget; or again, for a kubelet that can shorten a grace.
  };
  Kind kind = Kind::kWait;
  std::chrono::seconds grace{};
};

bool must_leave(const Pod& pod, const NodeRequest& request);
Move move_for(const Pod& pod, const NodeRequest& request, Instant now);
bool is_overdue(const Pod& pod, Instant now);

}  // namespace drover::hooks
