#pragma once

// Kubernetes' rules for when a Job has succeeded or failed.

#include "core/cluster/sets/members.h"

namespace drover::cluster {

// Empty while the child goes on. Requires: it is active.
std::optional<Ruling> judge_child(const State& state, const Child& child, Instant now);
std::optional<Instant> deadline_of(const Child& child);

struct PodFate {
  std::string action = "Count";  // One of a podFailurePolicy's.
  std::string message{};
};
// For a pod that has ended with no success.
PodFate fate_of(const Alloc& pod, const model::Job& spec);
// Says in a few words what ended the member.
std::string describe_end(const Alloc& member);

}  // namespace drover::cluster
